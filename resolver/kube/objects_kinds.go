package kube

import (
	operatorsv1 "github.com/operator-framework/api/pkg/operators/v1"
	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	operatorsv2 "github.com/operator-framework/api/pkg/operators/v2"
	corev1 "k8s.io/api/core/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

const crdKind = "CustomResourceDefinition"

// Kind is a kind of object that [Objects] holds, as an API server serves it.
type Kind struct {
	schema.GroupVersionKind
	// Resource is its plural, as URLs and RBAC rules have it.
	Resource   string
	Namespaced bool
}

// Kinds returns what to list from a cluster. Of ConfigMaps, only those that a
// CatalogSource names are needed.
func Kinds() []Kind {
	all := make([]Kind, len(kindTable))
	for i, row := range kindTable {
		all[i] = row.Kind
	}
	return all
}

// kindRow is all that is particular to one kind.
type kindRow struct {
	Kind
	// fields are those whose near misses are faults.
	fields fields
	read   func(*decoder, metav1.TypeMeta, metav1.ObjectMeta) runtime.Object
	// store keeps the object if it is of this kind, and reports whether it was.
	store func(*Objects, runtime.Object, error) bool
}

var kindTable = []kindRow{
	{
		Kind: namespaced(v1alpha1.SchemeGroupVersion, v1alpha1.CatalogSourceKind, "catalogsources"),
		fields: objectFields(nil, fields{
			"sourceType": nil, "image": nil, "address": nil, "configMap": nil, "priority": nil,
			"updateStrategy": {"registryPoll": leaves("interval")},
		}, nil),
		read:  readCatalogSource,
		store: storeIn(func(ns *namespace) *entries[v1alpha1.CatalogSource] { return &ns.catalogSources }),
	},
	{
		Kind: namespaced(v1alpha1.SchemeGroupVersion, v1alpha1.SubscriptionKind, "subscriptions"),
		fields: objectFields(leaves(VersionRangeAnnotation), fields{
			"name": nil, "source": nil, "sourceNamespace": nil, "channel": nil, "startingCSV": nil, "installPlanApproval": nil,
			"config": leaves("annotations"),
		}, leaves("currentCSV", "installedCSV")),
		read:  readSubscription,
		store: storeIn(func(ns *namespace) *entries[v1alpha1.Subscription] { return &ns.subscriptions }),
	},
	{
		Kind: namespaced(v1alpha1.SchemeGroupVersion, v1alpha1.ClusterServiceVersionKind, "clusterserviceversions"),
		fields: objectFields(leaves(propertiesAnnotation), fields{
			"version": nil, "replaces": nil, "annotations": nil, "labels": nil,
			"customresourcedefinitions": leaves("owned", "required"), "apiservicedefinitions": leaves("owned", "required"),
		}, leaves("phase", "reason")),
		read:  readCSV,
		store: storeIn(func(ns *namespace) *entries[v1alpha1.ClusterServiceVersion] { return &ns.csvs }),
	},
	{
		Kind:   namespaced(operatorsv1.GroupVersion, operatorsv1.OperatorGroupKind, "operatorgroups"),
		fields: objectFields(leaves(excludeGlobalAnnotation), leaves("upgradeStrategy", "targetNamespaces", "selector"), nil),
		read:   readOperatorGroup,
		store:  storeIn(func(ns *namespace) *entries[operatorsv1.OperatorGroup] { return &ns.groups }),
	},
	{
		Kind:   namespaced(operatorsv2.GroupVersion, operatorConditionKind, "operatorconditions"),
		fields: objectFields(nil, leaves("overrides", "conditions"), leaves("conditions")),
		read:   readOperatorCondition,
		store:  storeIn(func(ns *namespace) *entries[operatorsv2.OperatorCondition] { return &ns.conditions }),
	},
	{
		Kind:   namespaced(v1alpha1.SchemeGroupVersion, v1alpha1.InstallPlanKind, "installplans"),
		fields: leaves("apiVersion", "kind"),
		read:   readInstallPlan,
		store:  storeIn(func(ns *namespace) *entries[v1alpha1.InstallPlan] { return &ns.plans }),
	},
	{
		Kind:   Kind{GroupVersionKind: apiextensionsv1.SchemeGroupVersion.WithKind(crdKind), Resource: "customresourcedefinitions"},
		fields: leaves("apiVersion", "kind"),
		read:   readCRD,
		store:  storeIn(func(ns *namespace) *entries[apiextensionsv1.CustomResourceDefinition] { return &ns.crds }),
	},
	{
		Kind:   namespaced(corev1.SchemeGroupVersion, configMapKind, "configmaps"),
		fields: fields{"apiVersion": nil, "kind": nil, "metadata": leaves("name", "namespace"), "data": nil},
		read:   readConfigMap,
		store:  storeIn(func(ns *namespace) *entries[corev1.ConfigMap] { return &ns.configMaps }),
	},
}

// rowOf returns nil for a kind that is not read.
func rowOf(kind string) *kindRow {
	for i := range kindTable {
		if kindTable[i].GroupVersionKind.Kind == kind {
			return &kindTable[i]
		}
	}
	return nil
}

func namespaced(version schema.GroupVersion, kind, resource string) Kind {
	return Kind{GroupVersionKind: version.WithKind(kind), Resource: resource, Namespaced: true}
}

// pointerTo is a Kubernetes object whose struct is T.
type pointerTo[T any] interface {
	*T
	runtime.Object
	metav1.Object
}

func storeIn[T any, P pointerTo[T]](field func(*namespace) *entries[T]) func(*Objects, runtime.Object, error) bool {
	return func(o *Objects, object runtime.Object, err error) bool {
		typed, ok := object.(P)
		if !ok {
			return false
		}
		stored := field(o.writable(typed))
		if *stored == nil {
			*stored = entries[T]{}
		}
		(*stored)[typed.GetName()] = entry[T]{typed, err}
		return true
	}
}
