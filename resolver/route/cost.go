package route

import (
	"slices"

	"github.com/bulkhead/bulkhead/catalog"
)

// cost ranks routes by its measures, of which each outweighs all that follow.
type cost [measures]int64

const (
	versionsLost = iota // by subscriptions that are given up
	unstableSwitches
	switches
	approvals
	deprecatedChannels
	otherThanDefault
	majorSteps
	minorSteps
	patchSteps
	heldOnArrival
	earliness
	heldLater
	measures

	// coarse counts the leading measures, which the estimator can bound.
	coarse = otherThanDefault + 1
)

func (c cost) plus(other cost) cost {
	for i, amount := range other {
		c[i] += amount
	}
	return c
}

func (c cost) compare(other cost) int { return slices.Compare(c[:], other[:]) }

// lossCost grows so fast that stopping one subscription early is worse than
// stopping many a version later: the cluster goes only as far as the first stop.
func lossCost(versions int) cost {
	const bitsPerVersion, mostBits = 6, 48
	return cost{versionsLost: 1<<min(bitsPerVersion*versions, mostBits) - 1}
}

// switchCost is the price of a switch. An unstable channel costs no more if the subscription starts on one.
func switchCost(p *catalog.Package, to *catalog.Channel, onUnstable bool) cost {
	c := cost{switches: 1}
	if !onUnstable && p.Unstable(to.Name()) {
		c[unstableSwitches] = 1
	}
	if to.Deprecation() != "" {
		c[deprecatedChannels] = 1
	}
	if to != p.DefaultChannel() {
		c[otherThanDefault] = 1
	}
	return c
}

// stepCost squares the distance between versions, so that two short steps beat one long one.
func stepCost(from, to *catalog.Bundle) (c cost) {
	if from == nil || to == nil {
		return c
	}
	a, _ := from.Version()
	b, _ := to.Version()
	for i, pair := range [][2]uint64{{a.Major, b.Major}, {a.Minor, b.Minor}, {a.Patch, b.Patch}} {
		const farthest = 1 << 20 // some versions are dates
		if distance := int64(min(max(pair[0], pair[1])-min(pair[0], pair[1]), farthest)); distance > 0 {
			c[majorSteps+i] = distance * distance
			break
		}
	}
	return c
}

// effectCost is the part of an action's cost that is known only once it is simulated.
func effectCost(from, to progress) (c cost) {
	for _, v := range to.result.Subscriptions {
		if to.serves(v.Subscription) {
			c = c.plus(stepCost(from.bundleOf(v.Subscription), v.Installed))
		}
		switch {
		case !to.holds(v):
		case to.version > from.version:
			c[heldOnArrival]++
		default:
			c[heldLater]++
		}
	}
	return c
}
