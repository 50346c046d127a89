create or replace view ledger.predicates with (security_invoker) as
select r.tenant_id, u.predicate,
    case when ledger_data.is_single(p.is_single, u.coined_cardinality) then 'one' else 'many' end as cardinality,
    case when p.predicate is not null then 'vocabulary' when u.coined_by is not null then 'extractor' else 'default' end as set_by,
    u.coined_cardinality, u.coined_by,
    (select known_at from ledger_data.seals s where s.tenant_id = r.tenant_id and s.entry_no = u.entry_no) as known_at,
    u.claims
from ledger_data.present() r
cross join lateral (
    select c.predicate, c.coined_cardinality, c.coined_by, min(c.entry_no) as entry_no, count(*) as claims
    from ledger_data.claims c
    left join ledger_data.latest_decision(c.tenant_id, c.record_no, null) d on true
    where c.tenant_id = r.tenant_id and c.scopes <@ r.scopes and c.grounding is distinct from 'not found'
        and d.state is distinct from 'retracted'
    group by 1, 2, 3
) u
left join ledger_data.predicate_rules(r, u.predicate) p on true;

comment on view ledger.predicates is 'Each predicate in use, and whether it has one value at a time. One that was coined twice has two rows.';
comment on column ledger.predicates.cardinality is 'The rule in force: one or many.';
comment on column ledger.predicates.set_by is 'vocabulary, extractor or default. The vocabulary overrides an extractor.';
comment on column ledger.predicates.coined_cardinality is 'What the extractor said, even if that is overridden.';
comment on column ledger.predicates.coined_by is 'The extractor version that used it first.';
comment on column ledger.predicates.known_at is 'The ledger time of the first of these claims.';
comment on column ledger.predicates.claims is 'Less those that are retracted, or whose quote was not found.';
grant select on ledger.predicates to ledger_analyst, ledger_service, ledger_worker;
