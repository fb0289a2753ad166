//go:build ruleguard

// Package gorules holds the project's own lint rules, which gocritic's ruleguard reads.
// They check that one statement does one thing.
package gorules

import "github.com/quasilyte/go-ruleguard/dsl"

// effectInHeader allows only a declaration before the test of an if or a switch, as in `if err := f(); err != nil`.
// A pattern cannot say "any else", so the chains are spelled out, up to the length at which a switch is due.
func effectInHeader(m dsl.Matcher) {
	m.Match(
		`if $init; $_ { $*_ }`,
		`if $init; $_ { $*_ } else { $*_ }`,
		`if $init; $_ { $*_ } else if $*_ { $*_ }`,
		`if $init; $_ { $*_ } else if $*_ { $*_ } else { $*_ }`,
		`if $init; $_ { $*_ } else if $*_ { $*_ } else if $*_ { $*_ }`,
		`if $init; $_ { $*_ } else if $*_ { $*_ } else if $*_ { $*_ } else { $*_ }`,
		`switch $init; { $*_ }`,
		`switch $init; $_ { $*_ }`,
		`switch $init; $_.(type) { $*_ }`,
		`switch $init; $_ := $_.(type) { $*_ }`,
	).
		Where(!m["init"].Text.Matches(`^[\pL\d_, ]+ :=`)).
		At(m["init"]).
		Report(`a header may only declare what it tests; move this statement to a line of its own`)
}

// manyAssignments reports three or more values that do not come from one call.
func manyAssignments(m dsl.Matcher) {
	m.Match(
		`$*_ = $_, $_, $_, $*_`,
		`$*_ := $_, $_, $_, $*_`,
		`var $_, $_, $_, $*_ = $_, $_, $_, $*_`,
	).
		Report(`assign each value in a statement of its own`)
}

// unrelatedPair allows two values only if they are a swap or a true pair.
// A true pair has one type and is written alike on both sides, as in `low, high := v[0], v[n]`.
func unrelatedPair(m dsl.Matcher) {
	writtenAlike := func(x, y dsl.Var) bool {
		return x.Const && y.Const ||
			x.Node.Is("Ident") && y.Node.Is("Ident") ||
			x.Node.Is("SelectorExpr") && y.Node.Is("SelectorExpr") ||
			x.Node.Is("IndexExpr") && y.Node.Is("IndexExpr") ||
			x.Node.Is("SliceExpr") && y.Node.Is("SliceExpr") ||
			x.Node.Is("CallExpr") && y.Node.Is("CallExpr") ||
			x.Node.Is("UnaryExpr") && y.Node.Is("UnaryExpr") ||
			x.Node.Is("BinaryExpr") && y.Node.Is("BinaryExpr")
	}
	isSwap := func(a, b, x, y dsl.Var) bool { return a.Text == y.Text && b.Text == x.Text }

	m.Match(`$a, $b = $x, $y`, `$a, $b := $x, $y`, `var $a, $b = $x, $y`).
		Where(!isSwap(m["a"], m["b"], m["x"], m["y"]) &&
			!(m["a"].Type.IdenticalTo(m["b"]) && writtenAlike(m["x"], m["y"]))).
		Report(`these two values are neither a swap nor a pair of one type, written alike; assign each in a statement of its own`)
}
