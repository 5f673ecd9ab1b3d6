package manifest

import (
	"fmt"

	"github.com/blang/semver/v4"
	"github.com/go-json-experiment/json/jsontext"
	operatorsv1 "github.com/operator-framework/api/pkg/operators/v1"
	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	operatorsv2 "github.com/operator-framework/api/pkg/operators/v2"
	corev1 "k8s.io/api/core/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/bulkhead/bulkhead/resolver/kube/internal/store"
)

func readCatalogSource(d *decoder, header metav1.TypeMeta, metadata metav1.ObjectMeta) runtime.Object {
	c := &v1alpha1.CatalogSource{TypeMeta: header, ObjectMeta: metadata}
	decodeMember(d, "spec", &c.Spec)
	decodeMember(d, "status", &c.Status)
	return c
}

func readSubscription(d *decoder, header metav1.TypeMeta, metadata metav1.ObjectMeta) runtime.Object {
	s := &v1alpha1.Subscription{TypeMeta: header, ObjectMeta: metadata}
	decodeMember(d, "spec", &s.Spec)
	decodeMember(d, "status", &s.Status)
	return s
}

func readOperatorGroup(d *decoder, header metav1.TypeMeta, metadata metav1.ObjectMeta) runtime.Object {
	g := &operatorsv1.OperatorGroup{TypeMeta: header, ObjectMeta: metadata}
	decodeMember(d, "spec", &g.Spec)
	decodeMember(d, "status", &g.Status)
	return g
}

func readOperatorCondition(d *decoder, header metav1.TypeMeta, metadata metav1.ObjectMeta) runtime.Object {
	c := &operatorsv2.OperatorCondition{TypeMeta: header, ObjectMeta: metadata}
	decodeMember(d, "spec", &c.Spec)
	decodeMember(d, "status", &c.Status)
	return c
}

func readConfigMap(d *decoder, header metav1.TypeMeta, metadata metav1.ObjectMeta) runtime.Object {
	c := &corev1.ConfigMap{TypeMeta: header, ObjectMeta: metadata}
	decodeMember(d, "data", &c.Data)
	return c
}

// readInstallPlan skips the steps, which hold whole manifests.
func readInstallPlan(d *decoder, header metav1.TypeMeta, metadata metav1.ObjectMeta) runtime.Object {
	var status struct {
		Phase         v1alpha1.InstallPlanPhase       `json:"phase"`
		Message       string                          `json:"message"`
		Conditions    []v1alpha1.InstallPlanCondition `json:"conditions"`
		BundleLookups []v1alpha1.BundleLookup         `json:"bundleLookups"`
	}
	plan := &v1alpha1.InstallPlan{TypeMeta: header, ObjectMeta: metadata}
	decodeMember(d, "spec", &plan.Spec)
	decodeMember(d, "status", &status)
	plan.Status = v1alpha1.InstallPlanStatus{Phase: status.Phase, Message: status.Message, Conditions: status.Conditions, BundleLookups: status.BundleLookups}
	return plan
}

// readCRD keeps which versions of which kind are stored, and what converts them.
func readCRD(d *decoder, header metav1.TypeMeta, metadata metav1.ObjectMeta) runtime.Object {
	var spec struct {
		Group string `json:"group"`
		Names struct {
			Kind string `json:"kind"`
		} `json:"names"`
		Conversion struct {
			Strategy apiextensionsv1.ConversionStrategyType `json:"strategy"`
			Webhook  struct {
				ClientConfig struct {
					Service *apiextensionsv1.ServiceReference `json:"service"`
				} `json:"clientConfig"`
			} `json:"webhook"`
		} `json:"conversion"`
	}
	var status struct {
		StoredVersions []string `json:"storedVersions"`
	}
	decodeMember(d, "spec", &spec)
	decodeMember(d, "status", &status)
	crd := &apiextensionsv1.CustomResourceDefinition{TypeMeta: header, ObjectMeta: metav1.ObjectMeta{Name: metadata.Name, UID: metadata.UID}}
	crd.Spec.Group, crd.Spec.Names.Kind, crd.Status.StoredVersions = spec.Group, spec.Names.Kind, status.StoredVersions
	if conversion := spec.Conversion; conversion.Strategy == apiextensionsv1.WebhookConverter {
		crd.Spec.Conversion = &apiextensionsv1.CustomResourceConversion{Strategy: conversion.Strategy, Webhook: &apiextensionsv1.WebhookConversion{
			ClientConfig: &apiextensionsv1.WebhookClientConfig{Service: conversion.Webhook.ClientConfig.Service},
		}}
	}
	readExtensionCRD(d, metadata, crd)
	return crd
}

// readCSV skips most of the spec, which is large. [TrimCSV] keeps the same fields.
func readCSV(d *decoder, header metav1.TypeMeta, metadata metav1.ObjectMeta) runtime.Object {
	var spec struct {
		Version      *string                `json:"version"`
		Replaces     string                 `json:"replaces"`
		InstallModes []v1alpha1.InstallMode `json:"installModes"`
		MinKube      string                 `json:"minKubeVersion"`
		CRDs         describedAPIs          `json:"customresourcedefinitions"`
		APIServices  describedAPIs          `json:"apiservicedefinitions"`
		Install      struct {
			Spec struct {
				Deployments []struct {
					Name string `json:"name"`
					Spec struct {
						Selector *metav1.LabelSelector `json:"selector"`
					} `json:"spec"`
				} `json:"deployments"`
			} `json:"spec"`
		} `json:"install"`
	}
	var status struct {
		Phase        v1alpha1.ClusterServiceVersionPhase `json:"phase"`
		Reason       v1alpha1.ConditionReason            `json:"reason"`
		Message      string                              `json:"message"`
		Requirements []v1alpha1.RequirementStatus        `json:"requirementStatus"`
	}
	decodeMember(d, "spec", &spec)
	decodeMember(d, "status", &status)
	csv := &v1alpha1.ClusterServiceVersion{TypeMeta: header, ObjectMeta: metadata}
	csv.Spec.Replaces, csv.Spec.InstallModes, csv.Spec.MinKubeVersion = spec.Replaces, spec.InstallModes, spec.MinKube
	csv.Status = v1alpha1.ClusterServiceVersionStatus{Phase: status.Phase, Reason: status.Reason, Message: status.Message, RequirementStatus: status.Requirements}
	if spec.Version != nil {
		var err error
		if csv.Spec.Version.Version, err = semver.ParseTolerant(*spec.Version); err != nil {
			d.fail("/spec/version", fmt.Errorf("spec.version %q is not a semantic version", *spec.Version))
		}
	}
	for _, deployment := range spec.Install.Spec.Deployments {
		kept := v1alpha1.StrategyDeploymentSpec{Name: deployment.Name}
		kept.Spec.Selector = deployment.Spec.Selector
		csv.Spec.InstallStrategy.StrategySpec.DeploymentSpecs = append(csv.Spec.InstallStrategy.StrategySpec.DeploymentSpecs, kept)
	}
	crds, services := &csv.Spec.CustomResourceDefinitions, &csv.Spec.APIServiceDefinitions
	crds.Owned, services.Owned = descriptions(spec.CRDs.Owned, spec.APIServices.Owned)
	crds.Required, services.Required = descriptions(spec.CRDs.Required, spec.APIServices.Required)
	if _, err := store.AnnotatedProperties(csv); err != nil {
		d.fail(jsontext.Pointer("/metadata/annotations").AppendToken(store.PropertiesAnnotation), err)
	}
	return csv
}

type describedAPIs struct {
	Owned    []describedAPI `json:"owned"`
	Required []describedAPI `json:"required"`
}

type describedAPI struct {
	Name    string `json:"name"`
	Group   string `json:"group"`
	Version string `json:"version"`
	Kind    string `json:"kind"`
}

func descriptions(crds, services []describedAPI) (c []v1alpha1.CRDDescription, s []v1alpha1.APIServiceDescription) {
	for _, a := range crds {
		c = append(c, v1alpha1.CRDDescription{Name: a.Name, Version: a.Version, Kind: a.Kind})
	}
	for _, a := range services {
		s = append(s, v1alpha1.APIServiceDescription{Name: a.Name, Group: a.Group, Version: a.Version, Kind: a.Kind})
	}
	return c, s
}
