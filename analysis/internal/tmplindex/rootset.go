package tmplindex

import (
	"math/bits"
	"slices"
)

// A rootSet is a set of rendered files, by their number. Sets are shared and never changed.
type rootSet []uint64

func onlyRoot(n int) rootSet {
	s := make(rootSet, n/64+1)
	s[n/64] = 1 << (n % 64)
	return s
}

func (s rootSet) empty() bool { return len(s) == 0 }

func (s rootSet) covers(t rootSet) bool {
	if len(t) > len(s) {
		return false
	}
	for i, word := range t {
		if word&^s[i] != 0 {
			return false
		}
	}
	return true
}

func (s rootSet) union(t rootSet) rootSet {
	if len(s) < len(t) {
		s, t = t, s
	}
	switch {
	case s.covers(t):
		return s
	case t.covers(s):
		return t
	}
	s = slices.Clone(s)
	for i, word := range t {
		s[i] |= word
	}
	return s
}

func (s rootSet) intersect(t rootSet) rootSet {
	n := min(len(s), len(t))
	for n > 0 && s[n-1]&t[n-1] == 0 {
		n--
	}
	both := make(rootSet, n)
	for i := range both {
		both[i] = s[i] & t[i]
	}
	return both
}

// names returns the names of the members, given all rendered files.
func (s rootSet) names(roots []*file) []string {
	var names []string
	for i, word := range s {
		for ; word != 0; word &= word - 1 {
			names = append(names, roots[i*64+bits.TrailingZeros64(word)].name)
		}
	}
	return slices.Compact(names)
}
