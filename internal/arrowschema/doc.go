// Package arrowschema reads and writes the value of ARROW:schema in a Parquet footer.
//
// Parquet's own schema cannot express time zones, durations or categoricals, and this value
// adds them. It is an Arrow IPC message in base64, laid out by Arrow's Message.fbs and Schema.fbs.
//
// Decode strips the base64 and the frame, and copies the FlatBuffers tables into a
// Schema, which shares no memory with the input. Schema.Encode does the reverse.
package arrowschema
