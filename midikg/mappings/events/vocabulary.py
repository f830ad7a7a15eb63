"""The event classes of MIDI Linked Data, named as midi2rdf names them."""

from midikg.midi import events

CHANNEL_CLASSES = {
    events.NOTE_OFF: "midi:NoteOffEvent",
    events.NOTE_ON: "midi:NoteOnEvent",
    events.KEY_PRESSURE: "midi:AfterTouchEvent",
    events.CONTROL: "midi:ControlChangeEvent",
    events.PROGRAM: "midi:ProgramChangeEvent",
    events.PRESSURE: "midi:ChannelAfterTouchEvent",
    events.BEND: "midi:PitchWheelEvent",
}
# The property of each data byte. A pitch wheel's two bytes make one `midi:pitch`.
CHANNEL_PROPERTIES = {
    events.NOTE_OFF: ("midi:note", "midi:velocity"),
    events.NOTE_ON: ("midi:note", "midi:velocity"),
    events.KEY_PRESSURE: ("midi:note", "midi:value"),
    events.CONTROL: ("midi:control", "midi:value"),
    events.PROGRAM: ("midi:program",),
    events.PRESSURE: ("midi:value",),
}
BEND_CENTRE = 8192

META_CLASSES = {
    0x00: "midi:SequenceNumberMetaEvent",
    events.TEXT: "midi:TextMetaEvent",
    events.COPYRIGHT: "midi:CopyrightMetaEvent",
    events.TRACK_NAME: "midi:TrackNameEvent",
    events.INSTRUMENT_NAME: "midi:InstrumentNameEvent",
    events.LYRIC: "midi:LyricsEvent",
    events.MARKER: "midi:MarkerEvent",
    0x07: "midi:CuePointEvent",
    0x08: "midi:ProgramNameEvent",
    0x20: "midi:ChannelPrefixEvent",
    0x21: "midi:PortEvent",
    0x2E: "midi:TrackLoopEvent",
    events.END_OF_TRACK: "midi:EndOfTrackEvent",
    events.TEMPO: "midi:SetTempoEvent",
    events.SMPTE_OFFSET: "midi:SmpteOffsetEvent",
    events.TIME_SIGNATURE: "midi:TimeSignatureEvent",
    events.KEY_SIGNATURE: "midi:KeySignatureEvent",
    0x7F: "midi:SequencerSpecificEvent",
}
# The texts for which midi2rdf writes a label in place of the bytes.
LABELLED_TYPES = (events.TEXT, events.COPYRIGHT, events.TRACK_NAME, events.LYRIC, events.MARKER)
# Of a text without `mk:textEncoding`.
DEFAULT_ENCODING = "utf-8"
UNKNOWN_META_CLASS = "midi:UnknownMetaEvent"

EXCLUSIVE_CLASSES = {events.SYSEX: "midi:SysexEvent", events.ESCAPE: "mk:EscapeEvent"}
SYSTEM_CLASS = "mk:SystemMessageEvent"

MICROSECONDS_PER_MINUTE = 60_000_000
