"""Files of events and labels in, CSV out."""

from streamtd.backends.files.labels import read_label_table, read_labels
from streamtd.backends.files.output import write_csv
from streamtd.backends.files.records import Chunk, read_records

__all__ = ["Chunk", "read_label_table", "read_labels", "read_records", "write_csv"]
