package configmap

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/bulkhead/bulkhead/catalog"
	"github.com/bulkhead/bulkhead/catalog/internal/source"
	"github.com/bulkhead/bulkhead/internal/document"
	"github.com/bulkhead/bulkhead/internal/text"
)

type packageObject struct {
	PackageName    document.Scalar `json:"packageName"`
	DefaultChannel document.Scalar `json:"defaultChannel"`
	Channels       []struct {
		Name       document.Scalar `json:"name"`
		CurrentCSV document.Scalar `json:"currentCSV"`
		Unknown    unknownFields   `json:",embed"`
	} `json:"channels"`
	Unknown unknownFields `json:",embed"`
}

type unknownFields map[string]document.Skipped

type bundleKey struct{ pkg, name string }

func (l *loader) addPackage(it item) error {
	object, err := decode[packageObject](it)
	pkg := catalog.PackageSpec{Name: string(object.PackageName), DefaultChannel: string(object.DefaultChannel)}
	l.reportMisspellings(it, pkg.Name, object.Unknown, "packageName", "defaultChannel", "channels")
	if err != nil || pkg.Name == "" {
		err = cmp.Or(err, fmt.Errorf("%s has no packageName", it.place))
		l.builder.AddProblem(catalog.Problem{Reason: catalog.ProblemInvalidPackage, Package: pkg.Name, Message: err.Error(), Rejected: true})
	}
	if pkg.Name == "" {
		return nil
	}
	if len(object.Channels) == 1 {
		pkg.DefaultChannel = string(object.Channels[0].Name)
	}
	l.builder.AddPackage(pkg)
	for _, c := range object.Channels {
		l.reportMisspellings(it, pkg.Name, c.Unknown, "name", "currentCSV")
		if err := l.addChannel(catalog.ChannelSpec{Package: pkg.Name, Name: string(c.Name)}, string(c.CurrentCSV)); err != nil {
			return err
		}
	}
	return nil
}

func (l *loader) reportMisspellings(it item, pkg string, unknown unknownFields, known ...string) {
	for _, name := range slices.Sorted(maps.Keys(unknown)) {
		if near := text.Near(name, known); len(near) > 0 {
			l.builder.AddProblem(catalog.Problem{
				Reason: catalog.ProblemMisspeltField, Package: pkg,
				Message: fmt.Sprintf("%s: unknown field %q is ignored: did you mean %q?", it.place, name, near[0]),
			})
		}
	}
}

func (l *loader) addChannel(channel catalog.ChannelSpec, head string) error {
	switch {
	case head == "":
		channel.Err = errors.New("it has no currentCSV")
	case l.csvs[head] == nil:
		channel.Err = fmt.Errorf("its currentCSV %q is not in %s", head, keyCSVs)
	}
	channel.Entries = l.entries(channel, head)
	for _, entry := range channel.Entries {
		if err := l.expand((1 + len(entry.Skips)) * referenceBytes); err != nil {
			return err
		}
		if err := l.addBundle(channel.Package, l.csvs[entry.Name].bundle); err != nil {
			return err
		}
	}
	l.builder.AddChannel(channel)
	return nil
}

// entries returns the chain of replaces from head, then what that chain skips. As
// in OLM's loader, a CSV that is only skipped replaces and skips nothing itself.
func (l *loader) entries(channel catalog.ChannelSpec, head string) []catalog.EntrySpec {
	var chain, skipped []catalog.EntrySpec
	listed := map[*csv]bool{}
	for c := l.csvs[head]; c != nil && !listed[c]; c = l.csvs[c.entry.Replaces] {
		chain, listed[c] = append(chain, c.entry), true
		if replaced := c.entry.Replaces; replaced != "" && l.csvs[replaced] == nil {
			l.builder.AddProblem(catalog.Problem{
				Reason: catalog.ProblemInvalidEdge, Package: channel.Package, Channel: channel.Name, Bundle: c.entry.Name,
				Message: fmt.Sprintf("it replaces %q, which is not in %s", replaced, keyCSVs), Rejected: true,
			})
		}
	}
	for _, entry := range chain {
		for _, name := range entry.Skips {
			if c := l.csvs[name]; c != nil && !listed[c] {
				skipped, listed[c] = append(skipped, catalog.EntrySpec{Name: name, SkipRange: c.entry.SkipRange}), true
			}
		}
	}
	return append(chain, skipped...)
}

// addBundle puts a CSV in a package, unless another channel already has.
func (l *loader) addBundle(pkg string, bundle catalog.BundleSpec) error {
	key := bundleKey{pkg, bundle.Name}
	if l.added[key] {
		return nil
	}
	l.added[key], bundle.Package = true, pkg
	size := 0
	for _, manifest := range bundle.Manifests {
		size += len(manifest)
	}
	if err := l.expand(size); err != nil {
		return err
	}
	l.builder.AddBundle(bundle)
	return nil
}

// referenceBytes is roughly the memory that one edge or shared property takes.
const referenceBytes = 128

// expand accounts for copies. Many CSVs can own one CRD, and many channels
// hold one CSV, so a small ConfigMap can describe a huge catalog.
func (l *loader) expand(size int) error {
	if l.expanded += int64(size); l.expanded > l.builder.Limits.CatalogBytes {
		return source.TooLarge("the expanded catalog", document.CatalogBytes, l.builder.Limits.CatalogBytes)
	}
	return l.builder.Err()
}
