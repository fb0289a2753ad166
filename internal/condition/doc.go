// Package condition reads conditions such as "temp>=90", and applies them to whole columns.
//
//  1. Parse reads the text, once for a run. A name may hold operators, so it keeps every way to cut the text.
//  2. Condition.Bind chooses the cut that names a column of a schema, and reads the value as that column's kind.
//     The Test that results never changes. It says which column it needs, and in which Form.
//  3. Test.NewMatcher gives a goroutine a Matcher, which narrows a list of rows to those that meet the test.
//     Test.MayMeet answers for rows of which only a Summary is known.
//
// Hours is a condition on the time of day.
package condition
