package cli

import (
	"slices"
	"strings"

	"github.com/bulkhead/bulkhead/catalog"
	"github.com/bulkhead/bulkhead/internal/slice"
	"github.com/bulkhead/bulkhead/internal/versions"
)

type listReport struct {
	Packages  []listedPackage  `json:"packages,omitzero"`
	Providers []listedProvider `json:"providers,omitzero"`
}

type listedPackage struct {
	Name           string          `json:"name"`
	DefaultChannel string          `json:"defaultChannel,omitempty"`
	Deprecation    string          `json:"deprecation,omitempty"`
	Channels       []listedChannel `json:"channels"`
	Bundles        []listedBundle  `json:"bundles,omitempty"`
}

type listedChannel struct {
	Name        string        `json:"name"`
	Head        string        `json:"head,omitempty"`
	Error       string        `json:"error,omitempty"`
	Deprecation string        `json:"deprecation,omitempty"`
	Entries     []entryReport `json:"entries,omitempty"`
	Stranded    []string      `json:"stranded,omitempty"`
}

type listedBundle struct {
	Name           string                `json:"name"`
	Version        string                `json:"version,omitempty"`
	Image          string                `json:"image,omitempty"`
	Provides       []catalog.API         `json:"provides,omitempty"`
	Requires       []string              `json:"requires,omitempty"`
	InstallModes   []catalog.InstallMode `json:"installModes,omitzero"`
	MinKubeVersion string                `json:"minKubeVersion,omitempty"`
	RelatedImages  []string              `json:"relatedImages,omitzero"`
	Deprecation    string                `json:"deprecation,omitempty"`
	Withdrawn      bool                  `json:"withdrawn,omitempty"`
	Error          string                `json:"error,omitempty"`
}

type listedProvider struct {
	Package string      `json:"package"`
	API     catalog.API `json:"api"`
	Bundles []string    `json:"bundles"`
}

func (l listing) report() listReport {
	switch {
	case l.kind != "":
		return listReport{Providers: l.providers()}
	case l.pkg == nil:
		return listReport{Packages: slice.Map(l.snapshot.Packages(), func(p *catalog.Package) listedPackage { return outlinePackage(p, p.Channels()) })}
	}
	p := outlinePackage(l.pkg, l.channels)
	for i, c := range l.channels {
		p.Channels[i].Entries, p.Channels[i].Stranded = reportEntries(c.Entries()), l.stranded[c.Name()]
	}
	p.Bundles = slice.Map(byVersion(l.pkg.Bundles()), listBundle)
	return listReport{Packages: []listedPackage{p}}
}

func byVersion(bundles []*catalog.Bundle) []*catalog.Bundle {
	return slices.SortedFunc(slices.Values(bundles), versions.Compare)
}

func outlinePackage(p *catalog.Package, channels []*catalog.Channel) listedPackage {
	listed := listedPackage{Name: p.Name(), Deprecation: p.Deprecation(), Channels: slice.Map(channels, outlineChannel)}
	if p.DefaultChannel() != nil {
		listed.DefaultChannel = p.DefaultChannel().Name()
	}
	return listed
}

func outlineChannel(c *catalog.Channel) listedChannel {
	if c.Err() != nil {
		return listedChannel{Name: c.Name(), Deprecation: c.Deprecation(), Error: c.Err().Error()}
	}
	return listedChannel{Name: c.Name(), Deprecation: c.Deprecation(), Head: c.Head().Name()}
}

func listBundle(b *catalog.Bundle) listedBundle {
	listed := listedBundle{
		Name: b.Name(), Image: b.Image(), Provides: b.APIs(), Requires: slice.Map(b.Requirements(), (*catalog.Requirement).String),
		MinKubeVersion: b.MinKubeVersion(), Deprecation: b.Deprecation(), Withdrawn: b.Withdrawn(),
	}
	listed.InstallModes, _ = b.InstallModes()
	listed.RelatedImages, _ = b.RelatedImages()
	if version, known := b.Version(); known {
		listed.Version = version.String()
	}
	if b.Err() != nil {
		listed.Error = b.Err().Error()
	}
	return listed
}

// providers has one item for each package and version of the kind.
func (l listing) providers() []listedProvider {
	providers := []listedProvider{}
	kind, group, hasGroup := strings.Cut(l.kind, ".")
	for _, p := range l.snapshot.Packages() {
		indexes := map[catalog.API]int{}
		for _, b := range byVersion(p.Bundles()) {
			for _, api := range b.APIs() {
				if !strings.EqualFold(api.Kind, kind) || hasGroup && !strings.EqualFold(api.Group, group) {
					continue
				}
				if _, known := indexes[api]; !known {
					indexes[api], providers = len(providers), append(providers, listedProvider{Package: p.Name(), API: api})
				}
				providers[indexes[api]].Bundles = append(providers[indexes[api]].Bundles, b.Name())
			}
		}
	}
	return providers
}
