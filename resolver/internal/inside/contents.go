// Package inside reads, in a bundle's manifests, what a catalog's metadata does not show.
package inside

import (
	"fmt"
	"slices"

	"github.com/go-json-experiment/json"

	"github.com/bulkhead/bulkhead/catalog"
	"github.com/bulkhead/bulkhead/internal/document"
)

// Contents are what OLM v1 looks at in a bundle.
type Contents struct {
	CRDs []CRD
	// Partial says that the CSV owns a CRD which is not among the manifests, as when a catalog holds only the CSV.
	Partial  bool
	Webhooks bool
	// Refusals say why OLM v1 cannot install it, each as a clause: "it has ...".
	Refusals []string
}

// CRD is a CustomResourceDefinition.
type CRD struct {
	Name, Group, Kind string
	// Versions are all that it has, and Stored those in which its objects may be stored.
	Versions, Stored []string
	// Converted says that the CSV gives it a conversion webhook.
	Converted bool
	JSON      []byte
}

// supportedKinds are those that the bundle format allows beside the CSV and CRDs.
var supportedKinds = []string{
	"ClusterRole", "ClusterRoleBinding", "ConfigMap", "ConsoleCLIDownload", "ConsoleLink", "ConsoleQuickStart", "ConsoleYAMLSample",
	"NetworkPolicy", "PodDisruptionBudget", "PodMonitor", "PriorityClass", "PrometheusRule", "Role", "RoleBinding", "Secret",
	"Service", "ServiceAccount", "ServiceMonitor", "VerticalPodAutoscaler",
}

// Read takes a bundle's manifests, as JSON. If they have no CSV, the error is [catalog.ErrNoManifests].
func Read(manifests [][]byte) (c Contents, err error) {
	var csv *csvSpec
	for _, manifest := range manifests {
		var header struct {
			APIVersion, Kind string
			Metadata         struct{ Name string }
		}
		if err := json.Unmarshal(manifest, &header, document.Caseless); err != nil {
			return c, fmt.Errorf("a manifest cannot be read: %w", err)
		}
		switch name := header.Metadata.Name; {
		case header.Kind == "ClusterServiceVersion":
			csv, err = readSpec[csvSpec](manifest)
		case header.Kind == "CustomResourceDefinition" && header.APIVersion == "apiextensions.k8s.io/v1beta1":
			c.refuse("its CRD %s is a v1beta1 one, which Kubernetes has not served since 1.22", name)
		case header.Kind == "CustomResourceDefinition":
			err = c.addCRD(name, manifest)
		case !slices.Contains(supportedKinds, header.Kind):
			c.refuse("it holds %s %q, a kind that bundles may not have", header.Kind, name)
		}
		if err != nil {
			return c, fmt.Errorf("%s %s cannot be read: %w", header.Kind, header.Metadata.Name, err)
		}
	}
	if csv == nil {
		return c, catalog.ErrNoManifests
	}
	for _, owned := range csv.CustomResourceDefinitions.Owned {
		c.Partial = c.Partial || c.crd(owned.Name) == nil
	}
	c.readWebhooks(csv)
	return c, nil
}

func readSpec[Spec any](manifest []byte) (*Spec, error) {
	var object struct{ Spec Spec }
	return &object.Spec, json.Unmarshal(manifest, &object, document.Caseless)
}

func (c *Contents) refuse(format string, names ...any) {
	if refusal := fmt.Sprintf(format, names...); !slices.Contains(c.Refusals, refusal) {
		c.Refusals = append(c.Refusals, refusal)
	}
}

func (c *Contents) crd(name string) *CRD {
	if i := slices.IndexFunc(c.CRDs, func(crd CRD) bool { return crd.Name == name }); i >= 0 {
		return &c.CRDs[i]
	}
	return nil
}

func (c *Contents) addCRD(name string, manifest []byte) error {
	if c.crd(name) != nil {
		c.refuse("it holds CRD %s twice", name)
		return nil
	}
	spec, err := readSpec[struct {
		Group    string
		Names    struct{ Kind string }
		Versions []struct {
			Name    string
			Storage bool
		}
	}](manifest)
	crd := CRD{Name: name, Group: spec.Group, Kind: spec.Names.Kind, JSON: manifest}
	for _, version := range spec.Versions {
		if crd.Versions = append(crd.Versions, version.Name); version.Storage {
			crd.Stored = append(crd.Stored, version.Name)
		}
	}
	c.CRDs = append(c.CRDs, crd)
	return err
}
