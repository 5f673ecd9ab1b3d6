package catalog

import (
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/blang/semver/v4"
)

// longestScanned is the most entries that a channel has without an index.
const longestScanned = 128

// channelIndex keeps the cost of a lookup from growing with the channel.
type channelIndex struct {
	positions map[string]int // in entries
	// mentions has, for a name, the positions in the order that are it, replace it or skip it.
	mentions map[string][]int
	ranges   *rangeTree
}

// indexed returns nil for a short channel.
func (c *Channel) indexed() *channelIndex {
	if len(c.entries) <= longestScanned {
		return nil
	}
	if c.index.Load() == nil {
		c.index.Store(newChannelIndex(c)) // two that race are equal
	}
	return c.index.Load()
}

func newChannelIndex(c *Channel) *channelIndex {
	x := &channelIndex{positions: make(map[string]int, len(c.entries)), mentions: make(map[string][]int, len(c.order))}
	for i, e := range c.entries {
		x.positions[e.bundle.name] = i
	}
	ordered := c.entries[:len(c.order)]
	for i, e := range ordered {
		for _, name := range append([]string{e.bundle.name, e.replaces}, e.skips...) {
			x.mentions[name] = append(x.mentions[name], i)
		}
	}
	x.ranges = newRangeTree(ordered, 0, len(ordered))
	return x
}

// advance returns the first position from start on that is the installed bundle
// or may cover it, or else one beyond the order.
func (x *channelIndex) advance(start int, installed *Bundle) int {
	next := x.ranges.first(start, installed.numbers)
	mentions := x.mentions[installed.name]
	if i, _ := slices.BinarySearch(mentions, start); i < len(mentions) {
		next = min(next, mentions[i])
	}
	return next
}

// triple is a version's major, minor and patch.
type triple = [3]uint64

func compareTriples(a, b triple) int { return slices.Compare(a[:], b[:]) }

// rangeTree bounds the versions that the skipRanges of some positions cover. It is nil if they have none.
type rangeTree struct {
	low, high   triple // inclusive
	start, end  int
	left, right *rangeTree
}

func newRangeTree(entries []entry, start, end int) *rangeTree {
	if end-start > 1 {
		middle := (start + end) / 2
		return joinTrees(newRangeTree(entries, start, middle), newRangeTree(entries, middle, end))
	}
	if start == end || entries[start].skipRange == nil {
		return nil
	}
	low, high := entries[start].skipRange.bounds()
	high = slices.MinFunc([]triple{high, entries[start].bundle.numbers}, compareTriples)
	return &rangeTree{low: low, high: high, start: start, end: end}
}

func joinTrees(left, right *rangeTree) *rangeTree {
	switch {
	case left == nil:
		return right
	case right == nil:
		return left
	}
	return &rangeTree{
		low:   slices.MinFunc([]triple{left.low, right.low}, compareTriples),
		high:  slices.MaxFunc([]triple{left.high, right.high}, compareTriples),
		start: left.start, end: right.end, left: left, right: right,
	}
}

// first returns the first position from start on whose bounds hold the version, or math.MaxInt.
func (t *rangeTree) first(start int, version triple) int {
	switch {
	case t == nil || t.end <= start || compareTriples(version, t.low) < 0 || compareTriples(version, t.high) > 0:
		return math.MaxInt
	case t.left == nil:
		return t.start
	}
	if i := t.left.first(start, version); i < math.MaxInt {
		return i
	}
	return t.right.first(start, version)
}

var leadingNumbers = regexp.MustCompile(`(\d+)(?:\.(\d+)(?:\.(\d+))?)?`)

// bounds encloses the range, perhaps loosely. A range begins and ends only at the
// versions that it names, so one probe beyond them all shows whether a side is open.
func (r Range) bounds() (low, high triple) {
	top := triple{math.MaxUint64, math.MaxUint64, math.MaxUint64}
	var named []triple
	for word := range strings.FieldsSeq(r.source) {
		if match := leadingNumbers.FindStringSubmatch(word); match != nil {
			var version triple
			for i, digits := range match[1:] {
				version[i], _ = strconv.ParseUint(digits, 10, 64) // one that is left out is zero
			}
			named = append(named, version)
		}
	}
	low, high = triple{}, top
	if named != nil && !r.Contains(semver.Version{Pre: []semver.PRVersion{{IsNum: true}}}) {
		low = slices.MinFunc(named, compareTriples)
	}
	hasWildcard := strings.Contains(r.source, "x") // which ends above the numbers that it names
	if named != nil && !hasWildcard && !r.Contains(semver.Version{Major: top[0], Minor: top[1], Patch: top[2]}) {
		high = slices.MaxFunc(named, compareTriples)
	}
	return low, high
}
