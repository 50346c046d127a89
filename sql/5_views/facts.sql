create or replace view ledger.facts with (security_invoker) as
select f.* from ledger_data.present() r, ledger_data.current_facts(r, null, p_all => true) f;

comment on view ledger.facts is 'What is true now, worked out from the claims at each read. One row for each fact.';
comment on column ledger.facts.value is 'Null where the fact has an object_id. value #>> ''{}'' gives plain text.';
comment on column ledger.facts.valid_from is 'The earliest among its live claims; null for no lower bound.';
comment on column ledger.facts.valid_to is 'When its last live claim ends or is ended, excluded; null for no known end.';
comment on column ledger.facts.score is 'Support after decay.';
comment on column ledger.facts.support is '1 - the product over witnesses of (1 - best confidence x weight).';
comment on column ledger.facts.belief is 'Its score, less what its rivals and its denial take from it.';
comment on column ledger.facts.is_contested is 'It has a rival or a denial, or its claims differ on a qualifier.';
comment on column ledger.facts.claim_ids is 'Its live claims, latest start first.';
comment on column ledger.facts.expires_at is 'When the TTL of its last live claim runs out.';
grant select on ledger.facts to ledger_analyst, ledger_service, ledger_worker;
