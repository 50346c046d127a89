create or replace view ledger.fact_versions with (security_invoker) as
select v.* from ledger_data.present() r, ledger_data.versions(r, null, p_all => true) v;

comment on view ledger.fact_versions is 'One value of a fact over one stated window, for one set of scopes. Its denials are a version of their own.';
comment on column ledger.fact_versions.valid_to is 'As stated by its claims.';
comment on column ledger.fact_versions.ended_at is 'valid_to, or when another claim ended it.';
comment on column ledger.fact_versions.status is
    'Now: current, conflict, denied, faded, unsupported, future, ended, overtaken, restated, cancelled, expired, outdated, candidate, rejected or retracted. A live denial is upheld or overruled.';
comment on column ledger.fact_versions.confidence is 'The support of claim_ids.';
comment on column ledger.fact_versions.start_at is 'valid_from, or else when it was observed.';
comment on column ledger.fact_versions.known_at is 'The ledger time of its first claim.';
comment on column ledger.fact_versions.claim_ids is 'Its accepted and outdated claims or, with none, the others.';
grant select on ledger.fact_versions to ledger_analyst, ledger_service, ledger_worker;
