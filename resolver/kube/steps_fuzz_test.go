package kube_test

import (
	"encoding/json"
	"testing"
)

// Whatever a catalog holds as a manifest, the plan either fails with a message or has steps that can be decoded.
func FuzzInlineManifest(f *testing.F) {
	f.Add(inlineCSV)
	f.Add(`{"kind": "ClusterServiceVersion", "metadata": {"name": "cart.v1"}, "spec": {"version": "1.0.0", "release": "1",
		"install": {"spec": {"permissions": [{"serviceAccountName": "cart", "rules": [{}]}], "clusterPermissions": [null]}}}}`)
	f.Fuzz(func(t *testing.T, manifest string) {
		s := newSite(t, oneBundle("", manifest))
		s.subscribe("cart")
		plans := s.output().InstallPlans
		if len(plans) != 1 {
			t.Fatalf("there are %d plans, want one", len(plans))
		}
		status := plans[0].Status
		if (status.Message == "") == (status.Plan == nil) || manifest == inlineCSV && status.Plan == nil {
			t.Errorf("want a message or steps, and steps for a sound CSV; got %s", s.encode(status))
		}
		for _, step := range status.Plan {
			if !json.Valid([]byte(step.Resource.Manifest)) {
				t.Errorf("%s has the manifest %q", step, step.Resource.Manifest)
			}
		}
	})
}
