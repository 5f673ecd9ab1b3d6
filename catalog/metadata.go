package catalog

import (
	"slices"
	"sync/atomic"
)

// InstallMode is a set of namespaces that an operator can be told to watch.
type InstallMode string

// The install modes, as CSVs spell them.
const (
	InstallModeAllNamespaces   InstallMode = "AllNamespaces"
	InstallModeMultiNamespace  InstallMode = "MultiNamespace"
	InstallModeOwnNamespace    InstallMode = "OwnNamespace"
	InstallModeSingleNamespace InstallMode = "SingleNamespace"
)

// metadata is what a source may leave out of a bundle, since no requirement can test it.
type metadata struct {
	minKubeVersion     string
	installModes       []InstallMode // nil if unknown
	relatedImages      []string      // likewise
	ownsAPIServices    bool
	suggestedNamespace string
	// described is set for a bundle whose source can say more, and holds what it said.
	described *atomic.Pointer[metadata]
}

// MinKubeVersion returns the oldest Kubernetes it runs on, as written, or "".
func (b *Bundle) MinKubeVersion() string { return b.knownMetadata().minKubeVersion }

// InstallModes returns the modes that it supports, sorted. They are not known if
// its CSV lists none, or the source has not given its CSV: see [Snapshot.Describe].
func (b *Bundle) InstallModes() (modes []InstallMode, known bool) {
	modes = b.knownMetadata().installModes
	return modes, modes != nil
}

// OwnsAPIServices reports whether its CSV is known to own an aggregated API service.
// That is known when its [Bundle.InstallModes] are.
func (b *Bundle) OwnsAPIServices() bool { return b.knownMetadata().ownsAPIServices }

// SuggestedNamespace returns the namespace in which its CSV asks to be installed, or "".
// That is known when its [Bundle.InstallModes] are.
func (b *Bundle) SuggestedNamespace() string { return b.knownMetadata().suggestedNamespace }

// RelatedImages returns the images that it lists, as written, malformed ones
// included, sorted and each once. They are not known if the source has not given
// them: see [Snapshot.Describe].
func (b *Bundle) RelatedImages() (images []string, known bool) {
	images = b.knownMetadata().relatedImages
	return images, images != nil
}

func (b *Bundle) declaredMetadata() metadata {
	if b.metadata == nil {
		return metadata{}
	}
	return *b.metadata
}

func (b *Bundle) knownMetadata() metadata {
	declared := b.declaredMetadata()
	if declared.described != nil && declared.described.Load() != nil {
		return *declared.described.Load()
	}
	return declared
}

// metadataTable shares what the bundles of one package have in common.
type metadataTable struct {
	images map[string]string
	last   *metadata
}

func (t *metadataTable) lookup(spec BundleSpec) *metadata {
	m := metadata{
		minKubeVersion: spec.MinKubeVersion, ownsAPIServices: spec.OwnsAPIServices, suggestedNamespace: spec.SuggestedNamespace,
		installModes: distinct(spec.InstallModes), relatedImages: distinct(spec.RelatedImages),
	}
	if t.last == nil {
		t.images, t.last = map[string]string{}, new(metadata)
	}
	sameModes := sameList(m.installModes, t.last.installModes)
	if sameModes && m.minKubeVersion == t.last.minKubeVersion && m.ownsAPIServices == t.last.ownsAPIServices &&
		m.suggestedNamespace == t.last.suggestedNamespace && sameList(m.relatedImages, t.last.relatedImages) {
		return t.last
	}
	if sameModes {
		m.installModes = t.last.installModes
	}
	t.images[spec.Image] = spec.Image
	for i, image := range m.relatedImages {
		if t.images[image] == "" {
			t.images[image] = image
		}
		m.relatedImages[i] = t.images[image]
	}
	t.last = new(m)
	return t.last
}

// distinct returns a sorted copy without repeats or empty strings. Only nil gives nil.
func distinct[S ~string](list []S) []S {
	list = slices.DeleteFunc(slices.Clone(list), func(s S) bool { return s == "" })
	slices.Sort(list)
	return slices.Clip(slices.Compact(list))
}

func sameList[S ~string](a, b []S) bool { return (a == nil) == (b == nil) && slices.Equal(a, b) }
