package catalog

import (
	"cmp"
	_ "crypto/sha256" // image digests are valid only if their algorithm is linked in
	_ "crypto/sha512"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/blang/semver/v4"
	"github.com/distribution/reference"
	"github.com/opencontainers/go-digest"
)

// checkPublished applies the rules that hold for a catalog's bundles but not for installed ones.
func checkPublished(b *Bundle, release string) error {
	switch {
	case b.name == "":
		return errors.New("it has no name")
	case !b.versioned:
		return errors.New("it has no olm.package property with a version")
	case b.image == "" && len(b.Manifests()) == 0:
		return errors.New("it has neither an image nor inline manifests")
	case release != "":
		return checkRelease(b, release)
	}
	return nil
}

func checkRelease(b *Bundle, release string) error {
	const longest = 20
	for part := range strings.SplitSeq(release, ".") {
		if _, err := semver.NewPRVersion(part); err != nil || len(release) > longest {
			return fmt.Errorf("release %q is not up to %d characters of pre-release identifiers", release, longest)
		}
	}
	if len(b.version().Build) > 0 {
		return errors.New("it has both a release and build metadata")
	}
	if want := fmt.Sprintf("%s-v%s-%s", b.pkg, b.version(), release); b.name != want {
		return fmt.Errorf("with a release, its name must be %q", want)
	}
	return nil
}

// reportHarmless lists the faults of a bundle that do not spoil it.
func (d *draft) reportHarmless(b *Bundle, malformedMetadata error) {
	if malformedMetadata != nil {
		d.reportError(ProblemInvalidMetadata, "", b.name, malformedMetadata)
	}
	for _, image := range b.metadata.relatedImages {
		if err := d.images.check(image); err != nil {
			d.reportError(ProblemInvalidRelatedImage, "", b.name, fmt.Errorf("related %w", err))
		}
	}
	if _, untyped := b.Property(""); untyped > 0 {
		d.reportError(ProblemMisspeltField, "", b.name, tolerate(errors.New("a property with no type is ignored")))
	}
}

// imageChecker remembers which repositories are valid. Parsing each reference
// whole would take longer than decoding the catalog.
type imageChecker map[string]bool

func (c imageChecker) check(image string) error {
	if image != "" && !c.valid(image) {
		return fmt.Errorf("image %q is not a valid reference", image)
	}
	return nil
}

func (c imageChecker) valid(image string) bool {
	repository, sum, pinned := strings.Cut(image, "@")
	if pinned && !validDigest(sum) {
		return false
	}
	if colon := strings.LastIndexByte(repository, ':'); colon > strings.LastIndexByte(repository, '/') {
		if tag := repository[colon+1:]; tag == "" || reference.TagRegexp.FindString(tag) != tag {
			return false
		}
		repository = repository[:colon]
	}
	valid, known := c[repository]
	if !known {
		_, err := reference.ParseNormalizedNamed(repository + ":tag")
		valid = err == nil
		c[repository] = valid
	}
	return valid
}

// validDigest spares the usual kind the library's regular expression, which is a tenth of a warm load.
func validDigest(sum string) bool {
	if digits, ok := strings.CutPrefix(sum, "sha256:"); ok {
		return len(digits) == 64 && strings.TrimLeft(digits, "0123456789abcdef") == ""
	}
	return digest.Digest(sum).Validate() == nil
}

// distinctBundles returns one bundle for each name, in order. Declarations that
// disagree are all dropped, since the order in which they came must not matter.
func (d *draft) distinctBundles() []*Bundle {
	slices.SortFunc(d.bundles, func(a, b *Bundle) int {
		return cmp.Or(compareBundleNames(a, b), a.place.in(d.files).compare(b.place.in(d.files)))
	})
	distinct := make([]*Bundle, 0, len(d.bundles))
	for _, b := range d.bundles {
		last := len(distinct) - 1
		switch {
		case last < 0 || distinct[last].name != b.name:
			distinct = append(distinct, b)
		case sameBundle(distinct[last], b):
			d.report(ProblemInvalidBundle, "", b.name, "it is declared more than once")
		default:
			d.report(ProblemInvalidBundle, "", b.name, "it is declared more than once")
			distinct[last] = d.placeholder(b.name, errRedeclared)
		}
	}
	return distinct
}

func compareBundleNames(a, b *Bundle) int { return cmp.Compare(a.name, b.name) }

func sameBundle(a, b *Bundle) bool {
	var first, second strings.Builder
	a.describe(&first)
	b.describe(&second)
	return first.String() == second.String()
}

// placeholder stands for a bundle of which only the name is known, so that the
// edges through it still hold.
func (d *draft) placeholder(name string, err error) *Bundle {
	return &Bundle{name: name, pkg: d.name, rare: &rareFields{err: err}}
}

func (d *draft) checkBundles(p *Package) {
	listed := make(map[*Bundle]bool, len(p.bundles))
	for _, c := range p.channels {
		for _, e := range c.entries {
			listed[e.bundle] = true
		}
	}
	type edition struct{ version, release string }
	editions := make(map[edition]*Bundle, len(p.bundles))
	for _, b := range p.bundles {
		if err := b.Err(); err != nil {
			d.reportError(ProblemInvalidBundle, "", b.name, err)
			if rejects(err) {
				continue
			}
		}
		if !listed[b] {
			d.report(ProblemInvalidBundle, "", b.name, "it is in no channel")
		}
		key := edition{b.version().String(), d.releases[b]}
		if other := editions[key]; other != nil {
			d.report(ProblemInvalidBundle, "", b.name, fmt.Sprintf("it has the same version as %q", other.name))
		}
		editions[key] = b
	}
}
