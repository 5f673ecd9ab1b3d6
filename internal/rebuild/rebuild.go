// Package rebuild declares again what a snapshot holds, for the analyses that try a changed copy of it.
package rebuild

import "github.com/bulkhead/bulkhead/catalog"

// Bundle returns the declaration of a bundle, with all that is known of it.
func Bundle(b *catalog.Bundle) catalog.BundleSpec {
	modes, _ := b.InstallModes()
	related, _ := b.RelatedImages()
	return catalog.BundleSpec{
		Package: b.Package(), Name: b.Name(), Image: b.Image(), RelatedImages: related, Properties: b.Properties(),
		MinKubeVersion: b.MinKubeVersion(), InstallModes: modes, OwnsAPIServices: b.OwnsAPIServices(), SuggestedNamespace: b.SuggestedNamespace(),
		Manifests: b.Manifests(), Err: b.Err(),
	}
}
