apiVersion: config.karmada.io/v1alpha1
kind: ResourceInterpreterCustomization
metadata:
  name: refgate-workloaddeployment
spec:
  target:
    apiVersion: compute.datumapis.com/v1alpha
    kind: WorkloadDeployment
  customizations:
    # A deployment's companions are its expected set, and what its earlier revisions still use.
    dependencyInterpretation:
      luaScript: |
        function GetDependencies(deployment)
          local annotations = deployment.metadata.annotations or {}
          local expected = annotations["compute.datumapis.com/expected-referenced-data"] or ""
          local retained = string.match(annotations["refgate.dev/resolved"] or "", '"retained":(%b[])') or ""
          local dependencies = {}
          for kind, name in string.gmatch(expected .. retained, '"(%a+)/([^"]+)"') do
            if kind == "ConfigMap" or kind == "Secret" then
              table.insert(dependencies, {apiVersion = "v1", kind = kind, namespace = deployment.metadata.namespace, name = name})
            end
          end
          return dependencies
        end
    # For kubectl on the hub. refgate reads each member's full report from the ResourceBinding.
    statusAggregation:
      luaScript: |
        function AggregateStatus(deployment, members)
          local status = {}
          for _, field in ipairs({"desiredReplicas", "replicas", "currentReplicas", "readyReplicas", "updatedReplicas", "blockedReplicas"}) do
            status[field] = 0
            for _, member in ipairs(members or {}) do
              status[field] = status[field] + (member.status and member.status[field] or 0)
            end
          end
          deployment.status = status
          return deployment
        end
