package mirror

import (
	"cmp"
	"context"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/bulkhead/bulkhead/catalog"
	"github.com/bulkhead/bulkhead/internal/text"
	"github.com/bulkhead/bulkhead/resolver"
	"github.com/bulkhead/bulkhead/resolver/finding"
)

// Comparison says how a present mirror falls short of a set.
type Comparison struct {
	// Lacking are the bundles that it does not offer, as [Lacking] finds them.
	Lacking []Bundle
	// Gaps are the users that fare otherwise on it, although it lacks none of their bundles.
	Gaps []finding.Finding
}

// Compare follows every upgrade on a present mirror. Have gives the mirror's copy of each of the
// set's catalogs, or nil. The comparison is empty only if that gives the same steps, with the same images.
func (s *Set) Compare(ctx context.Context, have func(*Catalog) *catalog.Snapshot) (Comparison, error) {
	var comparison Comparison
	present, lacked := map[*Catalog]*catalog.Snapshot{}, map[*catalog.Bundle]bool{}
	for _, c := range s.Catalogs {
		present[c] = cmp.Or(have(c), new(catalog.Snapshot))
		if err := describeBoth(ctx, c, present[c]); err != nil {
			return Comparison{}, err
		}
		for _, b := range Lacking(c.Bundles, present[c]) {
			comparison.Lacking, lacked[b.Bundle] = append(comparison.Lacking, b), true
		}
	}
	told := map[finding.Subject]bool{}
	for _, b := range comparison.Lacking {
		for _, need := range b.Needs {
			told[need.Subject] = true
		}
	}
	for _, u := range s.users {
		// A bundle that is lacking can hold back any of its neighbours, which then tells nothing about them.
		if slices.ContainsFunc(u.full.uses(), func(u use) bool { return lacked[u.bundle] }) {
			continue
		}
		differences, err := u.differences(ctx, s.exchanging(present))
		if err != nil {
			return Comparison{}, err
		}
		for _, d := range differences {
			if !told[d.subject] {
				comparison.Gaps, told[d.subject] = append(comparison.Gaps, d.onPresentMirror()), true
			}
		}
	}
	return comparison, nil
}

func (d difference) onPresentMirror() finding.Finding {
	gap := finding.Finding{
		Code: finding.NotMirrored, Severity: resolver.SeverityError, Subject: d.subject, Cause: catalogReference(d.view.ID),
		Message: text.Plain("on the present mirror it " + d.words),
		Next:    text.Plain(fmt.Sprintf("mirror catalog %s again: its copy of package %s has other channels or edges", d.view.ID, d.pkg)),
	}
	if d.undecided() {
		gap.Code, gap.Next, gap.Action.Supply = finding.Code(resolver.ReasonUndecided), "allow more time", finding.InputBudget
	}
	return gap
}

// describeBoth fetches the related images of the needed bundles, and of the mirror's copies of them.
func describeBoth(ctx context.Context, c *Catalog, have *catalog.Snapshot) error {
	var copies []Bundle
	mirrored := &Catalog{ID: c.ID, Snapshot: have}
	for _, b := range c.Bundles {
		if copied := bundleIn(have, b.Bundle); copied != nil && copied.Err() == nil {
			copies = append(copies, Bundle{Catalog: mirrored, Bundle: copied})
		}
	}
	if _, err := Images(ctx, copies); err != nil {
		return fmt.Errorf("the present mirror: %w", err)
	}
	return describe(ctx, c.Bundles)
}

// bundleIn returns the snapshot's bundle of the same package and name, or nil.
func bundleIn(snapshot *catalog.Snapshot, b *catalog.Bundle) *catalog.Bundle {
	if p := snapshot.Package(b.Package()); p != nil {
		return p.Bundle(b.Name())
	}
	return nil
}

// Lacking returns those of the bundles that a present mirror's catalog does not offer: they are
// absent, in none but other channels, or have other images. It does not look at the edges
// between them, so only [Set.Compare] can tell that a mirror lacks nothing.
func Lacking(bundles []Bundle, have *catalog.Snapshot) []Bundle {
	return slices.DeleteFunc(slices.Clone(bundles), func(b Bundle) bool { return b.offeredBy(have) })
}

func (b Bundle) offeredBy(have *catalog.Snapshot) bool {
	copied := bundleIn(have, b.Bundle)
	if copied == nil || copied.Err() != nil && b.Bundle.Err() == nil || !sameImages(copied, b.Bundle) {
		return false
	}
	return !slices.ContainsFunc(b.Needs, func(n Need) bool {
		if n.Channel == nil {
			return false
		}
		channel := have.Package(copied.Package()).Channel(n.Channel.Name())
		return channel == nil || channel.Bundle(copied.Name()) == nil
	})
}

// sameImages compares the related images too, if those of both bundles are known.
func sameImages(a, b *catalog.Bundle) bool {
	_, firstKnown := a.RelatedImages()
	_, secondKnown := b.RelatedImages()
	return imageIdentity(a.Image()) == imageIdentity(b.Image()) &&
		(!firstKnown || !secondKnown || slices.Equal(imageIdentities(a), imageIdentities(b)))
}

func imageIdentities(b *catalog.Bundle) []string {
	related, _ := b.RelatedImages()
	identities := []string{imageIdentity(b.Image())}
	for _, image := range related {
		identities = append(identities, imageIdentity(image))
	}
	slices.Sort(identities)
	return slices.Compact(identities)
}

// imageIdentity is the digest, or else the last name and the tag. Some mirroring tools rewrite the rest.
func imageIdentity(image string) string {
	if _, digest, pinned := strings.Cut(image, "@"); pinned {
		return digest
	}
	return path.Base(image)
}
