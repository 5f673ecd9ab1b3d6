package kube

import (
	"bytes"
	"cmp"
	"context"
	"io"
	"path"
	"slices"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"

	"github.com/bulkhead/bulkhead/internal/document"
)

func isKustomization(name string) bool {
	return slices.Contains([]string{"kustomization.yaml", "kustomization.yml", "Kustomization"}, path.Base(name))
}

// readKustomization returns the files that it names as patches, and notes it if it changes Subscriptions.
func (o *Objects) readKustomization(ctx context.Context, f Folder, name string) (patches []string) {
	visit := func(doc document.Document) error {
		var changes document.Document
		for _, list := range []string{"patches", "patchesStrategicMerge", "patchesJson6902", "replacements"} {
			for _, patch := range doc.Child(list).Children() {
				if file := cmp.Or(patch.Scalar(), patch.Child("path").Scalar()); file != "" {
					patches = append(patches, path.Join(path.Dir(name), string(file)))
				}
				if changes.JSON == nil && bytes.Contains(patch.JSON, []byte(v1alpha1.SubscriptionKind)) {
					changes = patch
				}
			}
		}
		if changes.JSON != nil {
			o.input.report(CodeNotRead, place{f.show(name), changes.Line("")}, "a kustomize patch to a Subscription is not applied", nextKustomize)
		}
		return nil
	}
	// One that cannot be read names no patches, and so hides no file.
	_ = f.withFile(name, func(r io.Reader) error { return document.Walk(ctx, r, document.NewBudget(o.streamLimits()), visit) })
	return patches
}
