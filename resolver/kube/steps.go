package kube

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
)

// planStatus says how to install a group. If a bundle's manifests are unusable, the plan has failed.
func planStatus(plan *v1alpha1.InstallPlan, group []resolver.Change) v1alpha1.InstallPlanStatus {
	status := v1alpha1.InstallPlanStatus{Phase: v1alpha1.InstallPlanPhaseRequiresApproval}
	if plan.Spec.Approved {
		status.Phase = v1alpha1.InstallPlanPhaseInstalling
	}
	for _, change := range group {
		if !slices.Contains(status.CatalogSources, change.Catalog.Name) {
			status.CatalogSources = append(status.CatalogSources, change.Catalog.Name)
		}
		if change.Bundle.Image() != "" {
			status.BundleLookups = append(status.BundleLookups, bundleLookup(change))
		}
		steps, err := stepsOf(plan, change)
		if err != nil {
			message := statusText(fmt.Sprintf("bundle %s of %s cannot be installed: %v", change.Bundle.Name(), change.Catalog, err))
			return v1alpha1.InstallPlanStatus{Phase: v1alpha1.InstallPlanPhaseFailed, Message: message, CatalogSources: status.CatalogSources}
		}
		status.Plan = append(status.Plan, steps...)
	}
	if status.Plan != nil {
		status.Plan = v1alpha1.OrderSteps(status.Plan)
	}
	return status
}

func bundleLookup(change resolver.Change) v1alpha1.BundleLookup {
	return v1alpha1.BundleLookup{
		Path:             text.Plain(change.Bundle.Image()),
		Identifier:       statusText(change.Bundle.Name()),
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
	return statusText(change.Channel.Replaces(change.Bundle.Name()))
}

// annotationOf returns the properties annotation for a bundle's CSV.
func annotationOf(b *catalog.Bundle) string {
	encoded, _ := json.Marshal(propertyList{b.Properties()}) // an eligible bundle's properties are valid JSON
	return string(encoded)
}

// stepsOf creates a change's inline manifests and its generated Subscription, if it has either.
func stepsOf(plan *v1alpha1.InstallPlan, change resolver.Change) (steps []*v1alpha1.Step, err error) {
	var objects []namedObject
	if change.Bundle.Image() == "" {
		if objects, err = inlineObjects(plan.Namespace, change); err != nil {
			return nil, err
		}
	}
	if change.NewSubscription != "" {
		objects = append(objects, generatedSubscription(plan, change))
	}
	for _, object := range objects {
		manifest, err := json.Marshal(object)
		if err != nil {
			return nil, err
		}
		kind := object.GetObjectKind().GroupVersionKind()
		steps = append(steps, &v1alpha1.Step{
			Resolving: statusText(change.Bundle.Name()),
			Status:    v1alpha1.StepStatusUnknown,
			Resource: v1alpha1.StepResource{
				CatalogSource: change.Catalog.Name, CatalogSourceNamespace: change.Catalog.Namespace,
				Group: statusText(kind.Group), Version: statusText(kind.Version), Kind: statusText(kind.Kind),
				Name: statusText(object.GetName()), Manifest: string(manifest),
			},
		})
	}
	return steps, nil
}

type namedObject interface {
	metav1.Object
	runtime.Object
}

// inlineObjects decodes a bundle's manifests, and gives its CSV what the next resolution reads from it.
func inlineObjects(namespace string, change resolver.Change) (objects []namedObject, err error) {
	hasCSV := false
	for i, manifest := range change.Bundle.Manifests() {
		object := new(unstructured.Unstructured)
		if yaml.Unmarshal(manifest, object) != nil || object.GetName() == "" {
			return nil, fmt.Errorf("manifest %d is not a Kubernetes object with a kind and a name", i+1)
		}
		if object.GetKind() == v1alpha1.ClusterServiceVersionKind && object.GetName() == change.Bundle.Name() {
			hasCSV = true
			object.SetNamespace(namespace)
			err = errors.Join(
				unstructured.SetNestedField(object.Object, annotationOf(change.Bundle), "metadata", "annotations", propertiesAnnotation),
				unstructured.SetNestedField(object.Object, replaces(change), "spec", "replaces"))
			if err != nil {
				return nil, err
			}
		}
		objects = append(objects, object)
	}
	if !hasCSV {
		return nil, errors.New("its manifests have no ClusterServiceVersion of that name")
	}
	return objects, nil
}

const generatedByAnnotation = "olm.generated-by"

func generatedSubscription(plan *v1alpha1.InstallPlan, change resolver.Change) *v1alpha1.Subscription {
	return &v1alpha1.Subscription{
		TypeMeta: typeOf(v1alpha1.SubscriptionKind),
		ObjectMeta: metav1.ObjectMeta{
			Namespace: plan.Namespace, Name: change.NewSubscription,
			Labels:      map[string]string{"olm.managed": "true", ManagedLabel: "true"},
			Annotations: map[string]string{generatedByAnnotation: plan.Name},
		},
		Spec: &v1alpha1.SubscriptionSpec{
			CatalogSource: change.Catalog.Name, CatalogSourceNamespace: change.Catalog.Namespace,
			Package: change.Bundle.Package(), Channel: change.Channel.Name(), StartingCSV: change.Bundle.Name(),
			InstallPlanApproval: v1alpha1.ApprovalAutomatic,
		},
	}
}
