package main

import (
	"fmt"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/bulkhead/bulkhead/internal/test/clustertest"
	"github.com/bulkhead/bulkhead/resolver"
)

func TestUnusedGlobalNamespaceSuppliesNothing(t *testing.T) {
	c := newSite(t)
	c.AddNamespace("olm")
	c.AddNamespace("openshift-marketplace")
	c.AddCatalog("olm", "shop", c.Serve(clustertest.Package("cart", 1, "store"), clustertest.Package("gauge", 1)))
	c.AddCatalog("openshift-marketplace", "squatter", c.Serve(clustertest.Package("store", 1)))
	c.Subscribe("cart", "olm", "shop")
	c.Subscribe("gauge", "olm", "shop")
	_, kubeconfig := c.User(c, c.user)
	clustertest.Run(c, "--kubeconfig", kubeconfig, "--metrics-address=0", "--probe-address=0")
	c.Await(c.subscription("cart"), "true=[ResolutionFailed] health=[shop:true]", "no available catalog provides")
	c.Await(c.plans, "<[gauge.v1] Automatic Installing>")
}

func TestSecretsAreReadOnlyWhereTheirRoleIsBound(t *testing.T) {
	c := newSite(t)
	config, _ := c.User(c, c.user)
	controller, err := client.New(config, client.Options{})
	c.Must(err)
	allowed := func(namespace string) string {
		err := controller.Get(t.Context(), client.ObjectKey{Namespace: namespace, Name: "pull"}, new(corev1.Secret))
		return fmt.Sprint("allowed: ", !apierrors.IsForbidden(err))
	}
	c.expectRefusals = true
	for _, object := range clustertest.Decode(t, c.file("pull-secrets.yaml")) {
		object.SetNamespace(c.Local)
		c.Must(c.Client.Create(t.Context(), object))
	}
	c.Await(func() string { return allowed(c.Local) }, "allowed: true")
	if got := allowed(c.Global); got != "allowed: false" {
		t.Errorf("in another namespace, %s", got)
	}
}

func TestBudgetFlag(t *testing.T) {
	for flag, want := range map[string]time.Duration{"--workers=1": 2 * time.Second, "--budget=0": resolver.NoLimit, "--budget=1m": time.Minute} {
		o, err := parseFlags([]string{flag})
		var request resolver.Request
		if o.adjust(&request); err != nil || request.Budget != want {
			t.Errorf("%s gives %v and the error %v, want %v", flag, request.Budget, err, want)
		}
	}
}
