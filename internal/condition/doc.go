// Package condition reads conditions such as "temp>=90", and applies them to whole columns.
//
//  1. Parse reads the text before the columns are known. A column's name may itself contain an operator,
//     so the Condition keeps every way to cut the text into a name, an operator and a value.
//  2. Condition.Bind chooses the cut that names a column of a schema, and reads the value as that column's kind.
//     The Test that results never changes. It says which column it needs, and in which Form.
//  3. Test.NewMatcher gives a goroutine a Matcher, which narrows a list of rows to those that meet the test.
//     Test.MayMeet tells from a Summary, such as a file's statistics, whether any of its rows can meet the test.
//
// Hours is a condition on the time of day.
package condition
