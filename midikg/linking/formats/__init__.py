"""Links as files: review tables, SSSOM, the Alignment format and references."""
