package output

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/yaml"

	"github.com/bulkhead/bulkhead/catalog"
	"github.com/bulkhead/bulkhead/internal/text"
	"github.com/bulkhead/bulkhead/resolver"
	"github.com/bulkhead/bulkhead/resolver/kube/internal/store"
)

// planStatus says how to install a group. If a bundle's manifests are unusable, the plan has failed.
func planStatus(plan *v1alpha1.InstallPlan, group []resolver.Change) v1alpha1.InstallPlanStatus {
	var status v1alpha1.InstallPlanStatus
	for _, change := range group {
		if !slices.Contains(status.CatalogSources, change.Catalog.Name) {
			status.CatalogSources = append(status.CatalogSources, change.Catalog.Name)
		}
	}
	steps, lookups, err := contentsOf(plan.Namespace, group, func(c resolver.Change) *v1alpha1.Subscription {
		return generatedSubscription(plan, c)
	})
	switch {
	case err != nil:
		status.Phase, status.Message = v1alpha1.InstallPlanPhaseFailed, text.Status(err.Error())
	case plan.Spec.Approved:
		status.Phase = v1alpha1.InstallPlanPhaseInstalling
	default:
		status.Phase = v1alpha1.InstallPlanPhaseRequiresApproval
	}
	if steps != nil {
		status.Plan = v1alpha1.OrderSteps(steps)
	}
	status.BundleLookups = lookups
	return status
}

// contentsOf returns a lookup for each bundle that has an image, steps for the manifests
// of the others, and a step for the Subscription that subscribe gives each new dependency.
func contentsOf(namespace string, group []resolver.Change, subscribe func(resolver.Change) *v1alpha1.Subscription) (steps []*v1alpha1.Step, lookups []v1alpha1.BundleLookup, err error) {
	for _, change := range group {
		var objects []namedObject
		if change.Bundle.Image() != "" {
			lookups = append(lookups, bundleLookup(change))
		} else {
			objects, err = inlineObjects(namespace, change)
			if err != nil {
				return nil, nil, fmt.Errorf("bundle %s of %s cannot be installed: %w", change.Bundle.Name(), change.Catalog, err)
			}
		}
		if change.NewSubscription != "" {
			objects = append(objects, subscribe(change))
		}
		for _, object := range objects {
			steps = append(steps, stepFor(change, object))
		}
	}
	return steps, lookups, nil
}

func bundleLookup(change resolver.Change) v1alpha1.BundleLookup {
	return v1alpha1.BundleLookup{
		Path:             text.Plain(change.Bundle.Image()),
		Identifier:       text.Status(change.Bundle.Name()),
		Replaces:         replaces(change),
		CatalogSourceRef: &corev1.ObjectReference{Namespace: change.Catalog.Namespace, Name: change.Catalog.Name},
		Properties:       annotationOf(change.Bundle),
		Conditions: []v1alpha1.BundleLookupCondition{
			{Type: "BundleLookupNotPersisted", Status: corev1.ConditionTrue, Reason: "BundleNotUnpacked"},
			{Type: v1alpha1.BundleLookupPending, Status: corev1.ConditionTrue, Reason: "JobNotStarted"},
		},
	}
}

// replaces names the installed CSV that a change supersedes, or else follows the catalog's edge.
func replaces(change resolver.Change) string {
	if change.Replaces != nil {
		return change.Replaces.Name()
	}
	return text.Status(change.Channel.Replaces(change.Bundle.Name()))
}

// annotationOf returns the properties annotation for a bundle's CSV.
func annotationOf(b *catalog.Bundle) string {
	encoded, _ := json.Marshal(store.PropertyList{Properties: b.Properties()}) // an eligible bundle's properties are valid JSON
	return string(encoded)
}

func stepFor(change resolver.Change, object namedObject) *v1alpha1.Step {
	manifest, _ := json.Marshal(object) // it is an API type, or was decoded from JSON
	kind := object.GetObjectKind().GroupVersionKind()
	if kind.Kind == "Secret" {
		kind.Kind = "BundleSecret" // to the executor, a Secret step means a pull secret to copy
	}
	return &v1alpha1.Step{
		Resolving: text.Status(change.Bundle.Name()),
		Status:    v1alpha1.StepStatusUnknown,
		Resource: v1alpha1.StepResource{
			CatalogSource: change.Catalog.Name, CatalogSourceNamespace: change.Catalog.Namespace,
			Group: text.Status(kind.Group), Version: text.Status(kind.Version), Kind: text.Status(kind.Kind),
			Name: text.Status(object.GetName()), Manifest: string(manifest),
		},
	}
}

type namedObject interface {
	metav1.Object
	runtime.Object
}

// inlineObjects returns a bundle's manifests, and then what its CSV's permissions imply.
func inlineObjects(namespace string, change resolver.Change) (objects []namedObject, err error) {
	var csv *v1alpha1.ClusterServiceVersion
	for i, manifest := range change.Bundle.Manifests() {
		object := new(unstructured.Unstructured)
		if yaml.Unmarshal(manifest, object) != nil || object.GetName() == "" {
			return nil, fmt.Errorf("manifest %d is not a Kubernetes object with a kind and a name", i+1)
		}
		if object.GetKind() == v1alpha1.ClusterServiceVersionKind {
			if object.GetName() != change.Bundle.Name() {
				continue // a bundle installs no operator but its own
			}
			csv, err = prepareCSV(object, namespace, change)
			if err != nil {
				return nil, fmt.Errorf("its ClusterServiceVersion is malformed: %w", err)
			}
		}
		objects = append(objects, object)
	}
	if csv == nil {
		return nil, errors.New("its manifests have no ClusterServiceVersion of that name")
	}
	return append(objects, rbacObjects(csv)...), nil
}

// prepareCSV gives a manifest what the next resolution reads from it, and decodes it as the executor will.
func prepareCSV(manifest *unstructured.Unstructured, namespace string, change resolver.Change) (*v1alpha1.ClusterServiceVersion, error) {
	manifest.SetNamespace(namespace)
	err := errors.Join(
		unstructured.SetNestedField(manifest.Object, annotationOf(change.Bundle), "metadata", "annotations", store.PropertiesAnnotation),
		unstructured.SetNestedField(manifest.Object, replaces(change), "spec", "replaces"))
	if err != nil {
		return nil, err
	}
	encoded, err := manifest.MarshalJSON()
	if err != nil {
		return nil, err
	}
	csv := new(v1alpha1.ClusterServiceVersion)
	return csv, json.Unmarshal(encoded, csv)
}

const generatedByAnnotation = "olm.generated-by"

// generatedSubscription is a dependency's Subscription, marked as belonging to a plan made here.
func generatedSubscription(plan *v1alpha1.InstallPlan, change resolver.Change) *v1alpha1.Subscription {
	s := dependencySubscription(plan.Namespace, change)
	s.Labels = map[string]string{"olm.managed": "true", ManagedLabel: "true"}
	s.Annotations = map[string]string{generatedByAnnotation: plan.Name}
	return s
}

func dependencySubscription(namespace string, change resolver.Change) *v1alpha1.Subscription {
	return &v1alpha1.Subscription{
		TypeMeta:   typeOf(v1alpha1.SubscriptionKind),
		ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: change.NewSubscription},
		Spec: &v1alpha1.SubscriptionSpec{
			CatalogSource: change.Catalog.Name, CatalogSourceNamespace: change.Catalog.Namespace,
			Package: change.Bundle.Package(), Channel: change.Channel.Name(), StartingCSV: change.Bundle.Name(),
			InstallPlanApproval: v1alpha1.ApprovalAutomatic,
		},
	}
}
