package olmv1

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/bulkhead/bulkhead/catalog"
	"github.com/bulkhead/bulkhead/internal/text"
	"github.com/bulkhead/bulkhead/resolver/finding"
	"github.com/bulkhead/bulkhead/resolver/internal/inside"
	"github.com/bulkhead/bulkhead/resolver/internal/inside/crdcheck"
	"github.com/bulkhead/bulkhead/resolver/internal/simulate"
)

type upgrade struct {
	from installation
	to   *catalog.Bundle
}

// comparison is what an upgrade does to CRDs.
type comparison struct {
	unsafe []string
	// unknown says that some CRD was not at hand; err, if set, says why.
	unknown bool
	err     error
}

const waive = "if the cluster's objects suit the new CRD, set spec.install.preflight.crdUpgradeSafety.enforcement to None"

// checkCRDs compares a step's CRDs with those that it will find in the cluster.
func (c *stepChecks) checkCRDs(ctx context.Context, j *judgement, step Step, choice simulate.Choice, crds []inside.CRD) {
	before := c.installed(step.Catalogs, step.Before)
	if after := (installation{step.Before.Name, j.bundle.Name()}); c.reached[after] == nil {
		c.reached[after] = &installedBundle{Choice: choice, stored: map[string][]string{}}
		for _, crd := range crds {
			c.reached[after].stored[crd.Name] = union(c.storedIn(ctx, before, crd.Name), crd.Stored)
		}
	}
	object := c.object(step.Before)
	if object != nil && object.Spec.Install.Preflight.CRDUpgradeSafety.Enforcement == "None" {
		c.checkStoredVersions(j, finding.StoredVersionDropped, crds) // the API server refuses that regardless
		return
	}
	if c.checkStoredVersions(j, finding.UnsafeCRDChange, crds) {
		return
	}
	edge := upgrade{installation{step.Before.Name, step.Before.Installed.Name}, j.bundle}
	result, known := c.compared[edge]
	if !known {
		result = c.compare(ctx, step, before, crds)
		c.compared[edge] = result
	}
	if result.unknown {
		j.lackContents(result.err)
	}
	if len(result.unsafe) > 0 {
		j.fail(finding.UnsafeCRDChange, text.List(result.unsafe, "and", 2), waive)
	}
}

// compare takes each CRD from the cluster if the step is the next one, and else from the bundle before it.
func (c *stepChecks) compare(ctx context.Context, step Step, before *installedBundle, crds []inside.CRD) (result comparison) {
	var present []inside.CRD
	for _, crd := range crds {
		object := c.objects.In("").CRDs[crd.Name].Object
		if object != nil && len(object.Spec.Versions) > 0 && step.Before.Installed == c.present[step.Before.Name] && c.mayOwn(step, object) {
			encoded, _ := json.Marshal(object) // it was decoded from JSON
			present = append(present, inside.CRD{Name: crd.Name, Stored: storedVersions(object), JSON: encoded})
			continue
		}
		if step.Before.Installed.Name == "" {
			continue
		}
		earlier := c.read(ctx, before.Choice)
		if i := slices.IndexFunc(earlier.CRDs, func(other inside.CRD) bool { return other.Name == crd.Name }); i >= 0 {
			present = append(present, inside.CRD{Name: crd.Name, Stored: c.storedIn(ctx, before, crd.Name), JSON: earlier.CRDs[i].JSON})
		} else if earlier.err != nil || earlier.Partial {
			result.unknown, result.err = true, earlier.err
		}
	}
	unsafe, err := crdcheck.Unsafe(present, crds)
	if result.unsafe = unsafe; err != nil {
		result.unknown, result.err = true, err
	}
	return result
}

// storedIn returns the versions in which a CRD's objects may be stored once a bundle is installed.
func (c *stepChecks) storedIn(ctx context.Context, b *installedBundle, name string) []string {
	if stored, known := b.stored[name]; known {
		return stored
	}
	if object := c.objects.In("").CRDs[name].Object; object != nil && storedVersions(object) != nil {
		return storedVersions(object)
	}
	for _, crd := range c.read(ctx, b.Choice).CRDs {
		if crd.Name == name {
			return crd.Stored
		}
	}
	return nil
}

func storedVersions(crd *apiextensionsv1.CustomResourceDefinition) (stored []string) {
	for _, version := range crd.Spec.Versions {
		if version.Storage {
			stored = append(stored, version.Name)
		}
	}
	return union(stored, crd.Status.StoredVersions)
}

func union(a, b []string) []string {
	return slices.Compact(slices.Sorted(slices.Values(slices.Concat(a, b))))
}

// checkStoredVersions tests what the cluster has stored against the bundle's CRDs or, without them, its metadata.
func (c *stepChecks) checkStoredVersions(j *judgement, code finding.Code, crds []inside.CRD) (failed bool) {
	for _, api := range j.bundle.APIs() {
		object := c.owners.crds[kindOf(api)]
		if object == nil {
			continue
		}
		i := slices.IndexFunc(crds, func(crd inside.CRD) bool { return crd.Name == object.Name })
		dropped := slices.DeleteFunc(slices.Clone(object.Status.StoredVersions), func(version string) bool {
			if i >= 0 {
				return slices.Contains(crds[i].Versions, version)
			}
			return slices.Contains(j.bundle.APIs(), catalog.API{Group: api.Group, Version: version, Kind: api.Kind})
		})
		if versions := text.List(dropped, "and", 3); len(dropped) > 0 {
			j.fail(code, fmt.Sprintf("it drops %s from CRD %s, which lists that in status.storedVersions", versions, object.Name),
				fmt.Sprintf("migrate the %s objects off %s, then remove that from the CRD's status.storedVersions", api.Kind, versions))
			return true
		}
	}
	return false
}
