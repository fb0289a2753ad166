package flags

// maxEdits is how far a typo may be from the name that is suggested for it.
const maxEdits = 2

// Nearest returns the first of the names that are closest to a mistyped word, or "" if none is close.
func Nearest(word string, names []string) string {
	best := ""
	bestDistance := maxEdits + 1
	for _, name := range names {
		distance := editDistance([]rune(word), []rune(name))
		// Two edits turn any short word into any other, so at most half of the letters may change.
		if distance < bestDistance && 2*distance <= max(len(word), len(name)) {
			best = name
			bestDistance = distance
		}
	}
	return best
}

// editDistance is the Levenshtein distance: how many letters must be added, dropped or replaced to turn a into b.
func editDistance(a, b []rune) int {
	// row[j] is the distance from the letters of a so far to b[:j].
	row := make([]int, len(b)+1)
	for j := range row {
		row[j] = j
	}
	for _, letter := range a {
		diagonal := row[0]
		row[0]++
		for j := range b {
			replaced := diagonal
			if letter != b[j] {
				replaced++
			}
			diagonal = row[j+1]
			row[j+1] = min(replaced, row[j]+1, row[j+1]+1)
		}
	}
	return row[len(b)]
}
