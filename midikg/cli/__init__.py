"""The command line: a thin front that alone prints and exits."""
