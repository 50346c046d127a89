create or replace view ledger.sources with (security_invoker) as
select s.tenant_id, s.source_id, w.weight,
    exists (select from ledger_data.withdrawal(s.tenant_id, 'source', s.source_id)) as is_retracted
from (
    select tenant_id, source_id from ledger_data.weights
    union
    select tenant_id, source_id from ledger_data.documents where scopes <@ (select ledger.scopes())
) s, ledger_data.source_weight(s.tenant_id, s.source_id, null) w
where s.tenant_id = (select ledger.tenant())
    and (ledger_data.reads_every_scope() or exists (
        select from ledger_data.documents d
        where d.tenant_id = s.tenant_id and d.source_id = s.source_id and d.scopes <@ (select ledger.scopes())
    ));

comment on view ledger.sources is 'Publishers and systems, with their weights now.';
comment on column ledger.sources.weight is 'From 0 to 1; 0.8 until it is set.';
grant select on ledger.sources to ledger_analyst, ledger_service, ledger_worker;
