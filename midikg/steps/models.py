"""Dropping a model, which needs none of the libraries that learn."""

from midikg.steps.collection import Edit


def drop_model(edit: Edit, field: str) -> None:
    """Drop a field's model and its predictions."""
    state = edit.state
    state.put_rows("predictions", [p for p in edit.stored_predictions if p.field != field])
    state.put_value("models", {f: m for f, m in state.value("models").items() if f != field})
    state.put_files(f"model/{field}", [])
