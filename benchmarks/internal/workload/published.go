package workload

import (
	"crypto/sha256"
	"fmt"
	"strings"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	"github.com/operator-framework/operator-registry/alpha/declcfg"
	"github.com/operator-framework/operator-registry/alpha/property"
)

func published(g generator) Workload {
	var operators []*operator
	for _, size := range []struct{ bundles, channels, apis, iconKB, objects int }{
		{150, 12, 1, 0, 0}, {50, 4, 5, 1, 0}, {45, 4, 9, 20, 0}, {20, 3, 1, 1, 0}, {20, 1, 1, 5, 0},
		{12, 1, 14, 5, 0}, {12, 1, 2, 20, 0}, {12, 1, 26, 50, 0}, {10, 1, 1, 5, 0}, {5, 1, 2, 55, 0},
		{3, 1, 1, 10, 0}, {3, 1, 1, 0, 0}, {3, 2, 2, 2, 7}, {1, 1, 3, 2, 7},
	} {
		o := g.realistic(size.bundles, size.channels, size.apis, size.bundles < 100)
		if size.iconKB > 0 {
			o.Icon = &declcfg.Icon{MediaType: "image/png", Data: []byte("\x89PNG" + g.word(size.iconKB<<10))}
		}
		csv := g.description(o, size.apis)
		for i := range o.bundles {
			b := &o.bundles[i]
			b.Image = fmt.Sprintf("registry.example/operators/%s@sha256:%x", o.Name, sha256.Sum256([]byte(b.Name)))
			b.RelatedImages = []declcfg.RelatedImage{{Name: "manager", Image: b.Image}, {Name: "proxy", Image: b.Image}}
			csv.Annotations["containerImage"] = b.Image
			if size.objects == 0 {
				o.add(i, property.MustBuildCSVMetadata(csv))
			}
			for range size.objects {
				o.add(i, property.MustBuildBundleObject(fmt.Appendf(nil,
					`{"apiVersion":"v1","kind":"ConfigMap","metadata":{"name":%q},"data":{"notes":%q}}`, g.word(12), g.prose(550))))
			}
		}
		operators = append(operators, o)
	}
	return Workload{Catalogs: []Catalog{asYAML.save(g.tb, "published", operators)}}
}

// description returns the parts of a CSV that describe an operator to people.
func (g generator) description(o *operator, apis int) v1alpha1.ClusterServiceVersion {
	var csv v1alpha1.ClusterServiceVersion
	csv.Spec = v1alpha1.ClusterServiceVersionSpec{
		DisplayName: g.prose(2), Maturity: "stable", MinKubeVersion: "1.21.0",
		Description: strings.Repeat(g.prose(12)+"\n", 10),
		Keywords:    strings.Fields(g.prose(6)),
		Provider:    v1alpha1.AppLink{Name: g.prose(2)},
		Maintainers: []v1alpha1.Maintainer{{Name: g.prose(2), Email: "team@example.com"}},
	}
	for range 3 {
		csv.Spec.Links = append(csv.Spec.Links, v1alpha1.AppLink{Name: g.prose(2), URL: "https://example.com/" + g.word(8)})
	}
	for _, mode := range []v1alpha1.InstallModeType{"OwnNamespace", "SingleNamespace", "MultiNamespace", "AllNamespaces"} {
		csv.Spec.InstallModes = append(csv.Spec.InstallModes, v1alpha1.InstallMode{Type: mode, Supported: true})
	}
	for i := range apis {
		api := o.api(i)
		csv.Spec.CustomResourceDefinitions.Owned = append(csv.Spec.CustomResourceDefinitions.Owned, v1alpha1.CRDDescription{
			Name: strings.ToLower(api.Kind) + "s." + api.Group, Version: api.Version, Kind: api.Kind,
			DisplayName: g.prose(2), Description: g.prose(10),
		})
	}
	crd := &csv.Spec.CustomResourceDefinitions.Owned[0]
	for range 10 {
		crd.SpecDescriptors = append(crd.SpecDescriptors, v1alpha1.SpecDescriptor{
			Path: g.word(14), DisplayName: g.prose(3), Description: g.prose(14), XDescriptors: []string{"urn:example:descriptor:" + g.word(20)},
		})
	}
	examples := strings.Repeat(fmt.Sprintf("  {\n    \"kind\": %q,\n    \"spec\": {\n      \"note\": %q\n    }\n  },\n", crd.Kind, g.prose(12)), 12)
	csv.Annotations = map[string]string{"alm-examples": "[\n" + examples + "  {}\n]"}
	for range 12 {
		csv.Annotations["example.io/"+g.word(16)] = g.prose(5)
	}
	return csv
}

func (g generator) prose(words int) string {
	text := make([]string, words)
	for i := range text {
		text[i] = g.word(2 + g.IntN(8))
	}
	return strings.Join(text, " ")
}
