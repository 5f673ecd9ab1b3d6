package mirror

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/bulkhead/bulkhead/catalog"
	"github.com/bulkhead/bulkhead/internal/slice"
	"github.com/bulkhead/bulkhead/internal/text"
	"github.com/bulkhead/bulkhead/resolver"
	"github.com/bulkhead/bulkhead/resolver/finding"
	"github.com/bulkhead/bulkhead/resolver/imageset"
)

// Configuration is an ImageSetConfiguration that was written for a set.
type Configuration struct {
	// Text is YAML.
	Text []byte
	// Edits say how it differs from the file that it was made from, if there was one.
	Edits []imageset.Edit
	// Findings are those of Text, read afresh. An error says what oc-mirror will refuse or leave out, which no edit could mend.
	Findings []finding.Finding
}

// ImageSet is [Set.Configure] for a new file, given each catalog's image. It adds the errors to the set's Gaps.
func (s *Set) ImageSet(image func(*Catalog) string) []byte {
	sources := slice.Map(s.Catalogs, func(c *Catalog) imageset.Source { return imageset.Source{View: c.View(), Image: image(c)} })
	written, err := s.Configure(context.Background(), imageset.New(), sources, 0)
	if err != nil {
		s.addGap(finding.Finding{Code: finding.NotMirrored, Message: "no configuration could be written: " + err.Error()})
		return nil
	}
	s.Gaps = append(s.Gaps, finding.Gaps(written.Findings)...)
	return written.Text
}

// Configure makes the edits of [Set.Review], and adds the set's catalogs that the file does not name, with every
// bundle that is needed from them. Start from [imageset.New] if there is no file. One whose image is not among the
// sources gets a placeholder that oc-mirror refuses.
func (s *Set) Configure(ctx context.Context, config *imageset.Config, sources []imageset.Source, budget time.Duration) (*Configuration, error) {
	r := s.newReview(config, sources, budget)
	var added []*Catalog
	for _, c := range s.Catalogs {
		if config.ImageOf(c.View()) == "" {
			added = append(added, c)
		}
	}
	unnamed := r.addCatalogs(added)
	if _, err := r.mend(ctx); err != nil {
		return nil, err
	}
	content, err := config.Bytes()
	if err != nil {
		return nil, err
	}
	written := &Configuration{Text: content}
	if config.File() != "" {
		written.Edits = config.Edits()
	}
	again, err := imageset.Read(config.File(), content)
	if err != nil {
		return nil, fmt.Errorf("reading what was written: %w", err)
	}
	sources = nil
	for _, source := range r.sources {
		if source.Image = config.ImageOf(source.View); source.Image != "" {
			sources = append(sources, source)
		}
	}
	r = s.newReview(again, sources, budget)
	lost := r.lostFrom(added)
	if written.Findings, err = r.mend(ctx); err != nil {
		return nil, err
	}
	lost = slices.DeleteFunc(lost, func(f finding.Finding) bool {
		return slices.ContainsFunc(written.Findings, func(told finding.Finding) bool { return told.Code == f.Code && told.Subject == f.Subject })
	})
	written.Findings = slices.Concat(written.Findings, lost, unnamed)
	return written, nil
}

// Review says what oc-mirror would refuse or leave out, given a configuration, and whom of the set's users that
// strands. Catalogs that the file does not name count as whole. Each next step is an edit, which is tried on
// config and left in it. The sources and the budget are for [imageset.Config.Bind] and [imageset.Config.Mend].
func (s *Set) Review(ctx context.Context, config *imageset.Config, sources []imageset.Source, budget time.Duration) ([]finding.Finding, error) {
	return s.newReview(config, sources, budget).mend(ctx)
}

type review struct {
	set     *Set
	config  *imageset.Config
	sources []imageset.Source
	budget  time.Duration
}

func (s *Set) newReview(config *imageset.Config, sources []imageset.Source, budget time.Duration) *review {
	config.Bind(sources...)
	return &review{s, config, slices.Clone(sources), budget}
}

func (r *review) source(view catalog.View) *imageset.Source {
	i := slices.IndexFunc(r.sources, func(s imageset.Source) bool { return s.ID == view.ID && s.Snapshot == view.Snapshot })
	if i < 0 {
		i, r.sources = len(r.sources), append(r.sources, imageset.Source{View: view})
	}
	return &r.sources[i]
}

// addCatalogs keeps all that is wanted of them, and warns of each whose image is not known.
func (r *review) addCatalogs(catalogs []*Catalog) (unnamed []finding.Finding) {
	for _, c := range catalogs {
		source := r.source(c.View())
		if source.Image == "" {
			name := c.ID.String()
			if slices.ContainsFunc(r.sources, func(s imageset.Source) bool { return s.ID == c.ID && s.Snapshot != c.Snapshot }) {
				name = strings.TrimSuffix(name+" for "+source.Version, " for ")
			}
			source.Image = "<image of " + name + ">"
			unnamed = append(unnamed, finding.Finding{
				Code: finding.NotChecked, Severity: resolver.SeverityWarning, Cause: catalogReference(c.ID), Unchecked: finding.RefusedByOCMirror,
				Message: text.Plain("the image of catalog " + name + " is not known"), Next: text.Plain("put it in place of " + source.Image),
			})
		}
		var uses []use
		for _, selection := range c.selections() {
			for _, channel := range selection.channels() {
				for _, b := range selection.bundles() {
					if selection.wanted[channel][b.Name()] {
						uses = append(uses, use{view: c.View(), channel: channel, bundle: b})
					}
				}
			}
		}
		r.keep(uses)
	}
	return unnamed
}

// lostFrom has a gap for each needed bundle of some catalogs that oc-mirror would not keep.
func (r *review) lostFrom(catalogs []*Catalog) (gaps []finding.Finding) {
	contents := r.config.Contents()
	for _, c := range catalogs {
		for _, b := range c.Bundles {
			i := slices.IndexFunc(contents, func(content imageset.Content) bool { return !b.offeredBy(content.Of(c.View())) })
			if i >= 0 || r.config.ImageOf(c.View()) == "" {
				gaps = append(gaps, finding.Finding{
					Code: finding.NotMirrored, Severity: resolver.SeverityError, Subject: b.Needs[0].Subject, Bundles: []string{b.Bundle.Name()},
					Cause:   finding.Reference{Kind: imageset.Kind},
					Message: text.Plain("no range makes " + contents[max(i, 0)].By + " keep " + text.Bundle(b.Bundle)), Next: withoutOCMirror,
				})
			}
		}
	}
	return gaps
}

const withoutOCMirror = "write a pruned catalog instead, and copy its images by other means"

// blocked has a finding for each item of blockedImages that matches what is needed. It is an error for a bundle's own image.
func (r *review) blocked() (findings []finding.Finding) {
	for _, c := range r.set.Catalogs {
		for _, b := range c.Bundles {
			related, _ := b.Bundle.RelatedImages()
			for _, image := range append([]string{b.Bundle.Image()}, related...) {
				at, blocked := r.config.Blocks(image)
				if !blocked || image == "" || r.config.ImageOf(c.View()) == "" {
					continue
				}
				f := finding.Finding{
					Code: finding.NotMirrored, Severity: resolver.SeverityWarning, Position: at, Cause: finding.Reference{Kind: imageset.Kind, Name: "blockedImages"},
					Message: text.Plain(fmt.Sprintf("oc-mirror would not copy %s, which %s needs: it is among the blockedImages", image, text.Bundle(b.Bundle))),
					Next:    text.Plain(at.String() + ": narrow that pattern, unless the image is never run"),
				}
				if image == b.Bundle.Image() {
					f.Severity = resolver.SeverityError
				}
				if !slices.ContainsFunc(findings, func(told finding.Finding) bool { return told.Position == at && finding.Compare(told, f) <= 0 }) {
					findings = append(findings, f)
				}
			}
		}
	}
	return findings
}
