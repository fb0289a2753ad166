// Package sampling takes repeatable subsets of rows and of files. It is handed the facts of files, and reads no data itself.
//
// Rows and files are sampled in the same steps:
//
//  1. They are divided into groups: one for each series, or for each window of a series under --per.
//     The rows or files of a group are its members, which are numbered from 0.
//  2. A Method says which members of each group stay (method.go). First, Last and Step go by a member's number.
//     The random methods give each member a chance, which is a hash of the seed, the group and the member's number.
//     The members with the lowest chances stay.
//  3. Under Invert, the members that would stay are dropped, and the others are kept.
//
// Rows is the algorithm that samples rows (rows.go). If it knows its sample only at the end, it holds the rows
// that are in the sample so far (held.go). Rule samples whole files (files.go).
// A Config holds named rules, which are read from the table config of Apache Pinot (config.go).
package sampling
