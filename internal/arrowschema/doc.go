// Package arrowschema reads and writes the value of ARROW:schema in a Parquet footer.
//
// Only that value tells of zones, durations and categoricals. It is an Arrow IPC
// message in base64, laid out by Arrow's Message.fbs and Schema.fbs.
//
// Decode strips the base64 and the frame, and copies the FlatBuffers tables into a
// Schema, which keeps nothing of its input. Schema.Encode does the reverse.
package arrowschema
