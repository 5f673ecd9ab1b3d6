package manifest

import (
	"bytes"
	"cmp"
	"context"
	"io"
	"path"
	"slices"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"

	"github.com/bulkhead/bulkhead/internal/document"
	"github.com/bulkhead/bulkhead/resolver/finding"
)

func isKustomization(name string) bool {
	return slices.Contains([]string{"kustomization.yaml", "kustomization.yml", "Kustomization"}, path.Base(name))
}

// readKustomization returns the files that it names as patches, and notes it if it changes Subscriptions.
func (r *Reader) readKustomization(ctx context.Context, f Folder, name string) (files []string) {
	// One that cannot be read names no patches, and so hides no file.
	_ = f.withFile(name, func(in io.Reader) error {
		return document.Walk(ctx, in, document.NewBudget(r.streamLimits()), func(doc document.Document) error {
			patches := patchesOf(doc)
			for _, patch := range patches {
				file := cmp.Or(patch.Scalar(), patch.Child("path").Scalar())
				files = append(files, path.Join(path.Dir(name), string(file)))
			}
			if i := slices.IndexFunc(patches, namesSubscription); i >= 0 {
				r.report(finding.NotRead, place{f.show(name), patches[i].Line("")}, "a kustomize patch to a Subscription is not applied", nextKustomize)
			}
			return nil
		})
	})
	return files
}

func patchesOf(kustomization document.Document) (patches []document.Document) {
	for _, list := range []string{"patches", "patchesStrategicMerge", "patchesJson6902", "replacements"} {
		for _, patch := range kustomization.Child(list).Children() {
			patches = append(patches, patch)
		}
	}
	return patches
}

func namesSubscription(patch document.Document) bool {
	return bytes.Contains(patch.JSON, []byte(v1alpha1.SubscriptionKind))
}
