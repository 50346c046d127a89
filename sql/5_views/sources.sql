create or replace view ledger.sources with (security_invoker) as
select s.tenant_id, s.source_id, w.weight, s.is_retracted, w.source_group
from (
    select tenant_id, source_id, coalesce(bool_and(is_retracted) filter (where is_used), bool_and(is_retracted)) as is_retracted
    from (
        select tenant_id, source_id, is_used,
            exists (select from ledger_data.withdrawal(known.tenant_id, 'source', known.source_id, known.scopes)) as is_retracted
        from (
            select tenant_id, source_id, (select ledger.scopes()) as scopes, false as is_used from ledger_data.weights
            union
            select tenant_id, source_id, scopes, true from ledger_data.documents where ledger_data.within(scopes, (select ledger.scopes()))
        ) known
    ) by_scopes
    group by tenant_id, source_id
) s, ledger_data.source_weight(s.tenant_id, s.source_id, null) w
where s.tenant_id = (select ledger.tenant())
    and (ledger_data.reads_every_scope() or exists (
        select from ledger_data.documents d
        where d.tenant_id = s.tenant_id and d.source_id = s.source_id and ledger_data.within(d.scopes, (select ledger.scopes()))
    ));

comment on view ledger.sources is 'Publishers and systems, with their weights now.';
comment on column ledger.sources.weight is 'From 0 to 1; 0.8 until it is set.';
comment on column ledger.sources.is_retracted is 'It is retracted for all of its documents that you can see.';
comment on column ledger.sources.source_group is 'The sources of one group count as one witness.';
grant select on ledger.sources to ledger_analyst, ledger_service, ledger_worker;
