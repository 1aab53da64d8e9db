import type { Rule } from '../rule';
import { rule as fluxGlobalKeyMultiTenant } from './flux-global-key-multi-tenant';
import { rule as fluxTenantUnconfined } from './flux-tenant-unconfined';
import { rule as rbacAggregationLabel } from './rbac-aggregation-label';
import { rule as rbacAggregationWidens } from './rbac-aggregation-widens';
import { rule as rbacTenantTooBroad } from './rbac-tenant-too-broad';
import { rule as secretCrossesTenants } from './secret-crosses-tenants';

export const ACCESS_RULES: readonly Rule[] = [
  fluxGlobalKeyMultiTenant,
  fluxTenantUnconfined,
  secretCrossesTenants,
  rbacAggregationLabel,
  rbacAggregationWidens,
  rbacTenantTooBroad,
];
