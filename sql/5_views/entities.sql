create or replace view ledger.entities with (security_invoker) as
select tenant_id, entity_id, merged_into, name, type, description, identifiers
from (
    select true as is_stored, *, null::integer as padding from ledger_data.stored_entities
    union all
    select false, * from (
        select * from rows from (ledger_data.fresh_entities(), generate_series(1, ledger_data.backlog_size(true)))
        offset '0'::bigint
    ) fresh
) s
where case when is_stored then tenant_id = (select ledger.tenant()) else tenant_id is not null end and (
    not is_stored
    or (select row_security_active('ledger_data.stored_entities') and ledger_data.is_all_stored(statement_timestamp(), true, true))
    or scopes <@ (select ledger.scopes()) and not (select ledger_data.stale_entity_ids()) ? entity_id
        and (entity_id, scopes) not in (select entity_id, narrower from ledger_data.narrower_rows() where entity_id is not null)
);
comment on view ledger.entities is 'Every entity that was named, or that a claim or an event mentions.';
comment on column ledger.entities.merged_into is 'The id that facts use for it. Null unless it is merged.';
comment on column ledger.entities.name is 'The latest name that you may see, or else the id.';
grant select on ledger.entities to ledger_analyst, ledger_service, ledger_worker;
