create or replace view ledger.communities with (security_invoker) as
select tenant_id, community_id, level, parent_id, size, rank from ledger_data.live_communities();

comment on view ledger.communities is 'The groups of closely related entities in your audience''s graph, at every level.';
comment on column ledger.communities.level is '0 is the coarsest.';
comment on column ledger.communities.size is 'The members that a current fact joins to another member.';
comment on column ledger.communities.rank is 'The distinct documents behind the current facts between its members.';
grant select on ledger.communities to ledger_analyst, ledger_service, ledger_worker;
