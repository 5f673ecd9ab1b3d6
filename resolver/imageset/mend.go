package imageset

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/bulkhead/bulkhead/catalog"
	"github.com/bulkhead/bulkhead/internal/slice"
	"github.com/bulkhead/bulkhead/internal/text"
	"github.com/bulkhead/bulkhead/internal/versions"
	"github.com/bulkhead/bulkhead/resolver"
	"github.com/bulkhead/bulkhead/resolver/finding"
)

// Mend says what oc-mirror would refuse or leave out in silence, and which of the heads that
// it keeps could not be installed. It makes the edit that each finding gives as its next step.
// A fault that takes a person's judgement, such as an unknown field, gets advice alone.
//
// The budget is that of a [resolver.Request], for all the heads together. The errors are those of [resolver.Resolve].
func (c *Config) Mend(ctx context.Context, budget time.Duration) ([]finding.Finding, error) {
	findings := slices.Clone(c.refusals)
	var notices []notice
	for _, o := range slices.Clone(c.operators) {
		if source, bound := c.source(o); bound {
			notices = append(notices, c.mendOperator(o, source.Snapshot)...)
		} else {
			findings = append(findings, c.unbound(o))
		}
	}
	findings = append(findings, c.advised(notices)...)
	notices, err := c.mendDependencies(ctx, budget)
	if err != nil {
		return nil, err
	}
	return slices.Concat(findings, c.advised(notices), c.mendImages(ctx)), ctx.Err()
}

// notice is a finding whose next step is the edits to some packages.
type notice struct {
	finding.Finding
	cures []packageOf
}

type packageOf struct {
	operator *operator
	name     string
}

func (c *Config) advised(notices []notice) []finding.Finding {
	if len(notices) == 0 {
		return nil
	}
	edits := c.Edits()
	return slice.Map(notices, func(n notice) finding.Finding {
		Advise(&n.Finding, slices.DeleteFunc(slices.Clone(edits), func(e Edit) bool {
			return !slices.ContainsFunc(n.cures, func(p packageOf) bool { return e.concerns(p.operator, p.name) })
		}))
		return n.Finding
	})
}

// unbound is only a note for another tag of a catalog that is judged, since that is for another version of the cluster.
func (c *Config) unbound(o *operator) finding.Finding {
	f := errorAt(c.position(o.node), finding.Code(resolver.ReasonCatalogNotFound), o.image,
		"what oc-mirror takes from "+o.image+" is not checked: that catalog was not read", "supply its content, under its image or a name like the image's")
	f.Action.Supply = finding.InputCatalog
	if slices.ContainsFunc(c.operators, func(other *operator) bool {
		_, bound := c.source(other)
		return bound && parseImage(other.image).repository == parseImage(o.image).repository
	}) {
		f.Code, f.Severity, f.Unchecked = finding.NotChecked, resolver.SeverityNote, finding.NotMirrored
	}
	return f
}

func (c *Config) mendOperator(o *operator, snapshot *catalog.Snapshot) (notices []notice) {
	report := func(s selection, code finding.Code, at *channel, message, next string) {
		position := c.position(s.node, o.node)
		if at != nil {
			position = c.position(at.node, s.node, o.node)
		}
		notices = append(notices, notice{errorAt(position, code, s.name, message, next), []packageOf{{o, s.name}}})
	}
	if o.full && len(o.packages) > 0 && !slices.ContainsFunc(o.packages, selection.lacksRange) {
		report(o.packages[0], finding.InvalidRange, nil, "oc-mirror refuses ranges beside full: true, and every package has one", "")
		o.full = false
	}
	listed := len(o.packages) > 0
	var mended []selection
	for _, s := range o.selections(snapshot) {
		if snapshot.Package(s.name) == nil {
			report(s, finding.Code(resolver.ReasonPackageNotFound), nil, "oc-mirror leaves out package "+s.name+" in silence: "+o.image+" does not have it",
				"correct its name, or remove the whole catalog: one with no packages stands for all of them")
			others := slices.DeleteFunc(slice.Map(snapshot.Packages(), (*catalog.Package).Name), func(name string) bool {
				return o.selection(name) != nil || slices.ContainsFunc(mended, func(s selection) bool { return s.name == name })
			})
			if s.name = meant(s.name, others); s.name == "" {
				continue
			}
		}
		m := mender{selection: s.clone(), p: snapshot.Package(s.name), full: o.full}
		m.mend(listed, report)
		mended = append(mended, m.selection)
	}
	if listed && len(mended) > 0 { // none would stand for all, and to remove the catalog takes a person's judgement
		o.packages = mended
	}
	return notices
}

func (s selection) lacksRange() bool {
	return s.isZero() && (len(s.channels) == 0 || slices.ContainsFunc(s.channels, channel.isZero))
}

// meant returns the name of which another is a misspelling, or "". One with other digits is another version, and no slip.
func meant(got string, names []string) string {
	digits := func(s string) []string {
		return strings.FieldsFunc(s, func(r rune) bool { return !unicode.IsDigit(r) })
	}
	for _, name := range text.Near(got, names) {
		if slices.Equal(digits(got), digits(name)) {
			return name
		}
	}
	return ""
}

// mender removes the faults of one selection, one at a time.
type mender struct {
	selection
	p    *catalog.Package
	full bool
}

type reporter func(s selection, code finding.Code, at *channel, message, next string)

// mend meets each fault once, so it ends even if an edit does not help. A package that is not listed needs no default channel.
func (m *mender) mend(listed bool, report reporter) {
	original := m.clone()
	lost := fault{droppedDefault, m.defaultIn(m.p)}
	met := map[fault]bool{lost: !listed}
	for _, g := range generations() {
		for {
			faults := slices.DeleteFunc(m.filter(m.p, m.full, g).faults, func(f fault) bool { return met[f] })
			if len(faults) == 0 {
				break
			}
			f := faults[0]
			met[f] = true
			if f.channel == lost.channel && (f.kind == brokenChannel || f.kind == emptiedDefault) {
				met[lost] = true
			}
			code, message, next := m.word(f, g)
			report(m.selection, code, m.channel(f.channel), message, next)
			m.remove(f, g)
		}
	}
	// This is the message with which oc-mirror would stop, even where another fault is its cause.
	if !met[lost] && slices.Contains(original.filter(m.p, m.full, recent).faults, lost) {
		code, message, next := (&mender{original, m.p, m.full}).word(lost, recent)
		report(original, code, nil, message, next)
	}
}

// word gives a fault's code and message, and the advice for when no edit removes it.
func (m *mender) word(f fault, g generation) (code finding.Code, message, next string) {
	owner, b := "package "+m.name, m.bounds
	if c := m.channel(f.channel); c != nil && f.kind != emptyChannel && f.kind != emptiedDefault {
		owner, b = "channel "+c.name+" of "+m.name, c.bounds
	}
	code, next = finding.InvalidRange, "choose another range"
	switch f.kind {
	case malformedBound:
		message = fmt.Sprintf("oc-mirror refuses the range %s of %s: a bound must be one version, such as 1.2.3", b, owner)
	case twoRanges:
		message = fmt.Sprintf("oc-mirror refuses a range on both package %s and its channel %s", m.name, f.channel)
	case rangeInFull:
		message = "oc-mirror refuses the range of " + owner + " beside full: true"
	case unknownChannel:
		code = finding.Code(resolver.ReasonChannelNotFound)
		message = fmt.Sprintf("package %s has no channel %s, so oc-mirror takes nothing from it; it has %s",
			m.name, f.channel, text.List(slice.Map(m.p.Channels(), (*catalog.Channel).Name), "and", 6))
	case brokenChannel:
		code, next = finding.RefusedByOCMirror, "list the package's other channels alone, or ask its publisher to repair this one"
		message = fmt.Sprintf("oc-mirror fails on channel %s of %s: %v", f.channel, m.name, m.p.Channel(f.channel).Err())
	case ambiguous:
		code = finding.AmbiguousVersion
		message = fmt.Sprintf("%s has equal bounds, so oc-mirror keeps one of %s at random", owner, text.List(slice.Map(b.equalTo(m.p.Bundles()), (*catalog.Bundle).Name), "and", 4))
	case emptyRange:
		message = fmt.Sprintf("%s would find nothing in the range %s of %s, which has %s", g, b, owner, m.versionsIn(f.channel))
	case emptyChannel:
		message = fmt.Sprintf("%s has equal bounds, so oc-mirror leaves its channel %s with no entries, and no registry serves the catalog", owner, f.channel)
	case emptiedDefault:
		code, message = finding.DefaultChannelDropped, fmt.Sprintf("%s would fail: the range %s of %s empties its default channel, %s", g, b, owner, f.channel)
	case droppedDefault:
		code, next = finding.DefaultChannelDropped, "name a channel that is kept as its defaultChannel"
		message = fmt.Sprintf("%s would fail: the default channel of %s, %s, is not among those kept", g, m.name, f.channel)
	}
	return code, message, next
}

func (m *mender) versionsIn(channel string) string {
	bundles := m.p.Bundles()
	if c := m.p.Channel(channel); c != nil {
		bundles = bundlesOf(c)
	}
	return versions.NewScale(bundles).Words(slice.Map(bundles, (*catalog.Bundle).Name))
}

// remove makes the edit for a fault.
func (m *mender) remove(f fault, g generation) {
	keeps := m.filter(m.p, m.full, recent).kept
	if g == early {
		if s, found := (widening{p: m.p, wanted: keeps, full: m.full}).best(m.selection); found {
			m.selection = s
		}
		return
	}
	b := &m.bounds
	if c := m.channel(f.channel); c != nil && f.kind != emptyChannel {
		b = &c.bounds
	}
	switch f.kind {
	case malformedBound:
		for _, bound := range []*string{&b.min, &b.max} {
			if !validBound(*bound) {
				*bound = ""
			}
		}
	case twoRanges:
		m.selection = m.withRangeOnChannels()
	case rangeInFull:
		*b = bounds{}
	case unknownChannel:
		m.replaceChannel(f.channel)
	case ambiguous, emptyChannel:
		*b = b.respelt()
	case emptyRange:
		swapped := b.min != "" && b.max != ""
		if b.min, b.max = b.max, b.min; !swapped || slices.Contains(m.filter(m.p, m.full, g).faults, f) {
			*b = bounds{}
		}
	case emptiedDefault:
		m.channels = slices.DeleteFunc(m.channels, func(c channel) bool { return c.name == f.channel })
		m.selection = widening{p: m.p, wanted: keeps}.listChannels(m.selection)
		fallthrough
	case droppedDefault:
		m.selection = widening{p: m.p, wanted: keeps}.withDefault(m.selection)
	case brokenChannel:
	}
}

// replaceChannel corrects a misspelt channel, and removes any other. The last gives way to the default one, since none would stand for all.
func (m *mender) replaceChannel(name string) {
	unlisted := slices.DeleteFunc(slice.Map(m.p.Channels(), (*catalog.Channel).Name), func(name string) bool { return m.channel(name) != nil })
	replacement := meant(name, unlisted)
	if replacement == "" && len(m.channels) == 1 && len(unlisted) > 0 {
		replacement = unlisted[0]
	}
	if m.defaultChannel == name {
		m.defaultChannel = replacement
	}
	m.channel(name).name = replacement
	m.channels = slices.DeleteFunc(m.channels, func(c channel) bool { return c.name == "" })
}
