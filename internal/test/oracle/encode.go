package oracle

import (
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/operator-framework/api/pkg/constraints"

	"github.com/bulkhead/bulkhead/catalog"
	"github.com/bulkhead/bulkhead/resolver"
)

const (
	refusedProperty = "example.test/refused"
	labelRule       = `properties.exists(p, p.type == "olm.label" && p.value.label == %q)`
)

// simpleValue is the value of any property here but a constraint.
type simpleValue struct {
	Group        string `json:"group,omitempty"`
	Kind         string `json:"kind,omitempty"`
	Label        string `json:"label,omitempty"`
	PackageName  string `json:"packageName,omitempty"`
	Version      string `json:"version,omitempty"`
	VersionRange string `json:"versionRange,omitempty"`
}

func encode[T any](value T) json.RawMessage {
	data, err := json.Marshal(value)
	if err != nil {
		panic(err) // Every type encoded here is plain data.
	}
	return data
}

func property(kind string, value simpleValue) catalog.Property {
	return catalog.Property{Type: kind, Value: encode(value)}
}

func apiValue(api catalog.API) simpleValue {
	return simpleValue{Group: api.Group, Version: api.Version, Kind: api.Kind}
}

// Properties returns the bundle's properties, as a catalog or a CSV's annotation has them.
func (b Bundle) Properties() (properties []catalog.Property) {
	if b.Package != "" {
		properties = append(properties, property("olm.package", simpleValue{PackageName: b.Package, Version: b.Version}))
	}
	for _, api := range b.APIs {
		properties = append(properties, property("olm.gvk", apiValue(api)))
	}
	for _, label := range b.Labels {
		properties = append(properties, property("olm.label", simpleValue{Label: label}))
	}
	for _, r := range b.Requires {
		properties = append(properties, r.property())
	}
	if b.Withdrawn {
		properties = append(properties, property("olm.deprecated", simpleValue{}))
	}
	if b.Refused {
		properties = append(properties, property(refusedProperty, simpleValue{}))
	}
	return properties
}

func (r Requirement) property() catalog.Property {
	switch {
	case r.Constraint:
		return catalog.Property{Type: "olm.constraint", Value: encode(r.constraint())}
	case r.Kind == NeedsAPI:
		return property("olm.gvk.required", apiValue(r.API))
	case r.Kind == NeedsPackage:
		return property("olm.package.required", simpleValue{PackageName: r.Package, VersionRange: r.Range})
	}
	return property("olm.label.required", simpleValue{Label: r.Label})
}

func (r Requirement) constraint() (c constraints.Constraint) {
	parts := &constraints.CompoundConstraint{}
	for _, part := range r.Parts {
		parts.Constraints = append(parts.Constraints, part.constraint())
	}
	switch r.Kind {
	case NeedsAPI:
		c.GVK = &constraints.GVKConstraint{Group: r.API.Group, Version: r.API.Version, Kind: r.API.Kind}
	case NeedsPackage:
		c.Package = &constraints.PackageConstraint{PackageName: r.Package, VersionRange: r.Range}
	case NeedsLabel:
		c.Cel = &constraints.Cel{Rule: fmt.Sprintf(labelRule, r.Label)}
	case NeedsAll:
		c.All = parts
	case NeedsAny:
		c.Any = parts
	case NeedsNone:
		c.Not = parts
	}
	return c
}

// Image returns the image that the catalog gives the named bundle.
func (c Catalog) Image(bundle string) string {
	return fmt.Sprintf("registry.example.test/%s/%s:%s", c.ID.Namespace, c.ID.Name, bundle)
}

// FBC returns the catalog's packages as file-based-catalog JSON, one object to a line.
func (c Catalog) FBC() (data []byte) {
	type blob struct {
		Schema         string             `json:"schema"`
		Package        string             `json:"package,omitempty"`
		Name           string             `json:"name"`
		DefaultChannel string             `json:"defaultChannel,omitempty"`
		Entries        []Entry            `json:"entries,omitempty"`
		Image          string             `json:"image,omitempty"`
		Properties     []catalog.Property `json:"properties,omitempty"`
	}
	add := func(b blob) { data = append(append(data, encode(b)...), '\n') }
	for _, p := range c.Packages {
		add(blob{Schema: "olm.package", Name: p.Name, DefaultChannel: p.DefaultChannel})
		for _, channel := range p.Channels {
			add(blob{Schema: "olm.channel", Package: p.Name, Name: channel.Name, Entries: channel.Entries})
		}
		for _, b := range p.Bundles {
			add(blob{Schema: "olm.bundle", Package: p.Name, Name: b.Name, Image: c.Image(b.Name), Properties: b.Properties()})
		}
	}
	return data
}

// View returns the catalog as the resolver takes it.
func (c Catalog) View() catalog.View {
	view := catalog.View{ID: c.ID, Priority: c.Priority}
	if c.Failed {
		failure := &catalog.Error{Reason: catalog.ReasonUnreachable, Err: errors.New("connection refused")}
		if c.Loading {
			failure = &catalog.Error{Reason: catalog.ReasonLoading}
		}
		view.Err = failure
		return view
	}
	var builder catalog.Builder
	for _, p := range c.Packages {
		builder.AddPackage(catalog.PackageSpec{Name: p.Name, DefaultChannel: p.DefaultChannel})
		for _, channel := range p.Channels {
			spec := catalog.ChannelSpec{Package: p.Name, Name: channel.Name}
			for _, e := range channel.Entries {
				spec.Entries = append(spec.Entries, catalog.EntrySpec{Name: e.Name, Replaces: e.Replaces, Skips: e.Skips, SkipRange: e.SkipRange})
			}
			builder.AddChannel(spec)
		}
		for _, b := range p.Bundles {
			builder.AddBundle(catalog.BundleSpec{RelatedImages: []string{}, Package: p.Name, Name: b.Name, Image: c.Image(b.Name), Properties: b.Properties()})
		}
	}
	view.Snapshot = builder.Build()
	return view
}

// Request returns the world as the resolver takes it, on new snapshots.
func (w World) Request() resolver.Request {
	request := resolver.Request{
		Namespace: w.Namespace, ProvidedAPIs: w.Outside, NoAdoption: w.NoAdoption, FailForward: w.FailForward,
		Rules: []resolver.Rule{refuse},
	}
	if w.Hold {
		request.OnOutage = resolver.OutageHold
	}
	for _, c := range w.Catalogs {
		request.Catalogs = append(request.Catalogs, c.View())
	}
	for _, csv := range w.Installed {
		spec := catalog.BundleSpec{Package: csv.Package, Name: csv.Name, Version: csv.Version, Properties: csv.Properties()}
		installed := resolver.Installed{Bundle: catalog.NewBundle(spec, catalog.Limits{}), Replaces: csv.Replaces, Failed: csv.Failed}
		if csv.NotUpgradeable {
			installed.NotUpgradeable = errors.New("a migration is running")
		}
		request.Installed = append(request.Installed, installed)
	}
	for _, s := range w.Subscriptions {
		subscription := resolver.Subscription{
			Name: s.Name, Created: s.creationTime(), Catalog: s.Catalog, Package: s.Package, Channel: s.Channel,
			StartingCSV: s.StartingCSV, VersionRange: s.Range, CurrentCSV: s.CurrentCSV, InstalledCSV: s.InstalledCSV,
		}
		if s.Unreadable {
			subscription.Err = errors.New("it has no spec")
		}
		request.Subscriptions = append(request.Subscriptions, subscription)
	}
	return request
}

func refuse(b *catalog.Bundle) error {
	if _, count := b.Property(refusedProperty); count > 0 {
		return errors.New("policy forbids it")
	}
	return nil
}

func (s Subscription) creationTime() time.Time {
	if s.Created == 0 {
		return time.Time{}
	}
	return time.Unix(int64(s.Created), 0)
}
