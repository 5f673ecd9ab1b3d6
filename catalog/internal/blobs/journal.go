package blobs

import (
	"bytes"
	"cmp"
	"context"
	"encoding/gob"
	"errors"
	"io"
	"runtime"
	"slices"
	"sync"

	"github.com/go-json-experiment/json/jsontext"
	"golang.org/x/sync/errgroup"

	"github.com/bulkhead/bulkhead/catalog"
	"github.com/bulkhead/bulkhead/internal/document"
)

// A journal is what a load gave its builder, as a gob stream of entries. It holds
// declarations, not results, so a replay validates and indexes with the code that
// the load used.

// entry is one call of a builder. One of its fields is set.
type entry struct {
	Package         *catalog.PackageSpec
	Channel         *catalog.ChannelSpec
	Bundle          *bundleEntry
	Deprecation     *catalog.Deprecation
	DeprecationList *deprecationList
	Problem         *catalog.Problem
}

// bundleEntry keeps beside the spec what gob would lose: its error, and whether a slice is nil or empty.
type bundleEntry struct {
	Spec                    catalog.BundleSpec
	Err                     *recordedError
	KnownModes, KnownImages bool
}

type deprecationList struct {
	Package  string
	Bundles  []string
	Position catalog.Position
}

type recordedError struct {
	Message string
	Limit   document.Limit
}

func (e *recordedError) Error() string { return e.Message }

func (e *recordedError) Unwrap() error {
	if e.Limit == "" {
		return nil
	}
	return e.Limit
}

// recorder is a builder that also writes a journal, if it has an encoder.
type recorder struct {
	*catalog.Builder

	mu      sync.Mutex
	encoder *gob.Encoder
	failure error // of the encoder
}

func (r *recorder) add(e entry) {
	if r.encoder != nil {
		r.mu.Lock()
		r.failure = cmp.Or(r.failure, r.encoder.Encode(e))
		r.mu.Unlock()
	}
	e.addTo(r.Builder)
}

func (r *recorder) AddPackage(spec catalog.PackageSpec)       { r.add(entry{Package: &spec}) }
func (r *recorder) AddChannel(spec catalog.ChannelSpec)       { r.add(entry{Channel: &spec}) }
func (r *recorder) AddDeprecation(notice catalog.Deprecation) { r.add(entry{Deprecation: &notice}) }
func (r *recorder) AddProblem(p catalog.Problem)              { r.add(entry{Problem: &p}) }

func (r *recorder) AddDeprecationList(pkg string, bundles []string, at catalog.Position) {
	r.add(entry{DeprecationList: &deprecationList{pkg, bundles, at}})
}

func (r *recorder) AddBundle(spec catalog.BundleSpec) {
	if r.encoder != nil {
		spec.Properties = compacted(spec.Properties)
	}
	b := bundleEntry{Spec: spec, KnownModes: spec.InstallModes != nil, KnownImages: spec.RelatedImages != nil}
	if spec.Err != nil {
		b.Spec.Err, b.Err = nil, &recordedError{spec.Err.Error(), document.Limit(catalog.LimitOf(spec.Err))}
	}
	r.add(entry{Bundle: &b})
}

// compacted takes the spaces out of the commonest properties, which a builder then reads without a JSON decoder.
func compacted(properties []catalog.Property) []catalog.Property {
	properties = slices.Clone(properties)
	for i, p := range properties {
		if p.Type == "olm.gvk" || p.Type == "olm.package" {
			if value := jsontext.Value(bytes.Clone(p.Value)); value.Compact() == nil {
				properties[i].Value = []byte(value)
			}
		}
	}
	return properties
}

func (e entry) addTo(builder *catalog.Builder) {
	switch {
	case e.Package != nil:
		builder.AddPackage(*e.Package)
	case e.Channel != nil:
		builder.AddChannel(*e.Channel)
	case e.Bundle != nil:
		builder.AddBundle(e.Bundle.spec())
	case e.Deprecation != nil:
		builder.AddDeprecation(*e.Deprecation)
	case e.DeprecationList != nil:
		builder.AddDeprecationList(e.DeprecationList.Package, e.DeprecationList.Bundles, e.DeprecationList.Position)
	case e.Problem != nil:
		builder.AddProblem(*e.Problem)
	}
}

func (b *bundleEntry) spec() catalog.BundleSpec {
	spec := b.Spec
	if b.Err != nil {
		spec.Err = b.Err
	}
	if b.KnownModes && spec.InstallModes == nil {
		spec.InstallModes = []catalog.InstallMode{}
	}
	if b.KnownImages && spec.RelatedImages == nil {
		spec.RelatedImages = []string{}
	}
	return spec
}

// Record is [Files.Load], and also returns a journal for [Replay].
func (s Files) Record(ctx context.Context, builder *catalog.Builder) (_ *catalog.Snapshot, journal []byte, _ error) {
	var written bytes.Buffer
	r := &recorder{Builder: builder, encoder: gob.NewEncoder(&written)}
	snapshot, err := s.load(ctx, r)
	if err := cmp.Or(err, r.failure); err != nil {
		return nil, nil, err
	}
	return snapshot, written.Bytes(), nil
}

// Replay builds the snapshot that a journal records. The journal must be whole,
// and come from this program under the builder's Limits.
func Replay(ctx context.Context, journal []byte, builder *catalog.Builder) (*catalog.Snapshot, error) {
	const batchSize = 256
	decoder := gob.NewDecoder(bytes.NewReader(journal))
	var workers errgroup.Group
	workers.SetLimit(runtime.GOMAXPROCS(0))
	var err error
	for err == nil {
		batch := make([]entry, batchSize)
		for i := 0; i < len(batch) && err == nil; i++ {
			err = cmp.Or(ctx.Err(), decoder.Decode(&batch[i]))
		}
		workers.Go(func() error {
			for _, e := range batch {
				e.addTo(builder)
			}
			return nil
		})
	}
	_ = workers.Wait() // they return nil
	if !errors.Is(err, io.EOF) {
		return nil, err
	}
	return builder.Build(), nil
}
