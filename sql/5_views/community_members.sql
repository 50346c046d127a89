create or replace view ledger.community_members with (security_invoker) as
select tenant_id, community_id, level, unnest(entity_ids) as entity_id from ledger_data.live_communities();

comment on view ledger.community_members is 'One row for each entity in each community, so one for each level of its branch.';
grant select on ledger.community_members to ledger_analyst, ledger_service, ledger_worker;
