package catalog

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/blang/semver/v4"
)

// Builder makes a Snapshot from declarations given in any order. It keeps
// nothing that its caller may go on to modify. The zero Builder is ready, and
// its Add methods are safe for concurrent use.
type Builder struct {
	// Limits bound the bundles' constraints. Set it before adding anything.
	Limits Limits
	// Describe, if set before adding anything, serves [Snapshot.Describe] for the
	// bundles that have an Image and unknown install modes. It returns a spec for
	// each, in any order, with its Package and Name and whatever gives its
	// minKubeVersion, install modes and related images, or else with the Err that
	// the source gave for that bundle. With an error it may return some of them.
	Describe func(ctx context.Context, bundles []*Bundle) ([]BundleSpec, error)
	// Manifests, if set before adding anything, serves [Snapshot.Manifests] for the
	// bundles that have an Image and HasManifests. It is told where the bundle was
	// declared, and returns its objects as JSON or YAML, or nil if there are none.
	Manifests func(ctx context.Context, b *Bundle, at Position) ([][]byte, error)
	// FetchTimeout is the deadline of each call of Describe and Manifests. One
	// snapshot's calls never overlap. Default: 15s.
	FetchTimeout time.Duration

	mu        sync.Mutex
	drafts    map[string]*draft
	footprint atomic.Int64
}

// draft collects one package's declarations, and the problems found in them.
// Drafts share nothing, so that several can be filled at once.
type draft struct {
	mu         sync.Mutex
	properties *propertyTable
	metadata   metadataTable
	images     imageChecker

	name            string
	declaredAt      Position
	files           []string
	defaultChannels []string // one for each declaration of the package
	channels        []ChannelSpec
	bundles         []*Bundle
	releases        map[*Bundle]string
	deprecations    []Deprecation
	deprecationList *deprecationList
	problems        []Problem
}

// edit runs change on a package's draft, under that draft's lock. The
// change has the given footprint, beside that of any new properties.
func (b *Builder) edit(pkg string, footprint int, change func(*draft)) {
	b.mu.Lock()
	d := b.drafts[pkg]
	if d == nil {
		if b.drafts == nil {
			b.drafts = map[string]*draft{}
		}
		d = &draft{name: pkg, properties: newPropertyTable(b.Limits), images: imageChecker{}, releases: map[*Bundle]string{}}
		b.drafts[pkg] = d
		footprint += packageFootprint + len(pkg)
	}
	b.mu.Unlock()
	d.mu.Lock()
	defer d.mu.Unlock()
	before := d.properties.footprint
	change(d)
	b.footprint.Add(int64(footprint + d.properties.footprint - before))
}

// AddPackage declares a package.
func (b *Builder) AddPackage(spec PackageSpec) {
	b.edit(spec.Name, nameFootprint+len(spec.DefaultChannel), func(d *draft) {
		d.defaultChannels = append(d.defaultChannels, spec.DefaultChannel)
		if spec.Position.compare(d.declaredAt) > 0 {
			d.declaredAt = spec.Position
		}
	})
}

// AddChannel declares a channel.
func (b *Builder) AddChannel(spec ChannelSpec) {
	spec.Entries = slices.Clone(spec.Entries)
	for i := range spec.Entries {
		spec.Entries[i].Skips = slices.Sorted(slices.Values(spec.Entries[i].Skips))
	}
	slices.SortFunc(spec.Entries, compareEntries)
	b.edit(spec.Package, spec.footprint(), func(d *draft) { d.channels = append(d.channels, spec) })
}

// AddBundle declares a bundle. It needs an Image or manifests, a version, and
// an entry in some channel.
func (b *Builder) AddBundle(spec BundleSpec) {
	spec, malformed := spec.withoutBulk(b.Limits.WithDefaults())
	b.edit(spec.Package, spec.footprint(), func(d *draft) {
		spec.Package = d.name // one copy for all its bundles
		bundle, release := d.properties.parseBundle(spec, semver.Parse)
		bundle.checkRulesNow()
		bundle.spoil(cmp.Or(checkPublished(bundle, release), d.images.check(spec.Image)))
		bundle.metadata, bundle.place = d.metadata.lookup(spec), d.place(spec.Position)
		if b.Describe != nil && spec.Image != "" && spec.InstallModes == nil {
			bundle.metadata = new(*bundle.metadata)
			bundle.metadata.described = new(atomic.Pointer[metadata])
		}
		bundle.hasManifests = spec.HasManifests && b.Manifests != nil
		d.reportHarmless(bundle, malformed)
		if release != "" {
			d.releases[bundle] = release
		}
		d.bundles = append(d.bundles, bundle)
	})
}

// AddDeprecation attaches a notice to a package, channel or bundle.
func (b *Builder) AddDeprecation(notice Deprecation) {
	b.edit(notice.Package, itemFootprint+len(notice.Message), func(d *draft) { d.deprecations = append(d.deprecations, notice) })
}

// AddProblem lists a fault that the source found. It spoils nothing; the Err
// fields of ChannelSpec and BundleSpec do.
func (b *Builder) AddProblem(p Problem) {
	b.edit(p.Package, nameFootprint+len(p.Message), func(d *draft) { d.problems = append(d.problems, p) })
}

// Build validates and indexes what was added, and empties the Builder.
func (b *Builder) Build() *Snapshot {
	b.mu.Lock()
	defer b.mu.Unlock()
	s := &Snapshot{byName: make(map[string]*Package, len(b.drafts)), fetcher: b.newFetcher()}
	ranges := rangeTable{}
	for _, name := range slices.Sorted(maps.Keys(b.drafts)) {
		d := b.drafts[name]
		if p := d.build(ranges); p != nil {
			s.packages, s.byName[name] = append(s.packages, p), p
		} else {
			s.keepUndeclared(d)
		}
		s.problems = append(s.problems, d.problems...)
	}
	slices.SortFunc(s.problems, Problem.compare)
	s.problems = slices.CompactFunc(s.problems, func(a, b Problem) bool { return a.compare(b) == 0 })
	s.buildIndex()
	b.drafts = nil
	b.footprint.Store(0)
	return s
}

// report lists a fault that opm rejects too.
func (d *draft) report(reason ProblemReason, channel, bundle, message string) {
	d.reportError(reason, channel, bundle, errors.New(message))
}

func (d *draft) reportError(reason ProblemReason, channel, bundle string, fault error) {
	d.problems = append(d.problems, Problem{
		Reason: reason, Package: d.name, Channel: channel, Bundle: bundle, Message: fault.Error(), Rejected: rejects(fault),
		Harmless: reason == ProblemInvalidRelatedImage || reason == ProblemInvalidMetadata,
	})
}

var dnsLabel = regexp.MustCompile(`^[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?$`)

// build returns nil for a package that is not properly declared.
func (d *draft) build(ranges rangeTable) *Package {
	switch {
	case len(d.defaultChannels)+len(d.channels)+len(d.bundles)+len(d.deprecations) == 0:
		return nil // it has only the source's problems
	case d.name == "":
		d.report(ProblemInvalidPackage, "", "", "something is declared without a package name")
		return nil
	case len(d.defaultChannels) == 0:
		d.report(ProblemInvalidPackage, "", "", "it is referred to, but never declared")
		return nil
	case !dnsLabel.MatchString(d.name):
		d.report(ProblemInvalidPackage, "", "", "its name is not a DNS label")
	}
	p := &Package{name: d.name, declared: d.keepDeclared(), bundles: d.distinctBundles()}
	d.buildChannels(p, ranges)
	d.chooseDefault(p)
	d.checkBundles(p)
	d.applyDeprecations(p)
	p.place = d.place(d.declaredAt)
	p.files = d.files
	return p
}

func (d *draft) chooseDefault(p *Package) {
	slices.Sort(d.defaultChannels)
	name := d.defaultChannels[0]
	if len(d.defaultChannels) > 1 {
		d.report(ProblemInvalidPackage, "", "", "it is declared more than once")
	}
	switch {
	case len(p.channels) == 0:
		d.report(ProblemInvalidPackage, "", "", "it has no channels")
	case name != d.defaultChannels[len(d.defaultChannels)-1]:
		d.report(ProblemInvalidDefaultChannel, "", "", "its declarations name different default channels")
	case name == "":
		d.report(ProblemInvalidDefaultChannel, "", "", "it has no default channel")
	case p.Channel(name) == nil:
		d.report(ProblemInvalidDefaultChannel, "", "", fmt.Sprintf("its default channel %q does not exist", name))
	default:
		p.defaultChannel = p.Channel(name)
		i := slices.Index(p.channels, p.defaultChannel)
		p.channels = slices.Insert(slices.Delete(p.channels, i, i+1), 0, p.defaultChannel)
	}
}

var errRedeclared = errors.New("it is declared more than once, with different content")

func (d *draft) applyDeprecations(p *Package) {
	slices.SortFunc(d.deprecations, func(a, b Deprecation) int { return cmp.Compare(a.Message, b.Message) })
	for _, notice := range d.deprecations {
		var slot *string
		switch channel, bundle := p.Channel(notice.Channel), p.Bundle(notice.Bundle); {
		case notice.Channel == "" && notice.Bundle == "":
			slot = &p.deprecation
		case notice.Bundle == "" && channel != nil:
			slot = &channel.deprecation
		case notice.Channel == "" && bundle != nil:
			slot = &bundle.writeRare().deprecation
		}
		switch {
		case slot == nil:
			d.report(ProblemInvalidDeprecation, notice.Channel, notice.Bundle, "it is deprecated, but does not exist")
		case notice.Message == "":
			d.report(ProblemInvalidDeprecation, notice.Channel, notice.Bundle, "it is deprecated without a message")
		case *slot != "":
			d.report(ProblemInvalidDeprecation, notice.Channel, notice.Bundle, "it is deprecated more than once")
		default:
			*slot = notice.Message
		}
	}
}
