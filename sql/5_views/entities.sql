create or replace view ledger.entities with (security_invoker) as
select r.tenant_id, known.entity_id, m.id as merged_into, coalesce(e.name, known.entity_id) as name, e.type,
    e.description, e.identifiers
from ledger_data.present() r
cross join lateral (
    select entity_id from ledger_data.entities n
    where tenant_id = r.tenant_id and scopes <@ r.scopes
        and not exists (select from ledger_data.origin_withdrawal(r.tenant_id, n.document_id, n.extractor_version))
    union
    select subject_id from ledger_data.claims where tenant_id = r.tenant_id and scopes <@ r.scopes
    union
    select object_id from ledger_data.claims where tenant_id = r.tenant_id and scopes <@ r.scopes and object_id is not null
    union
    select participant from ledger_data.events, unnest(participants) participant
    where tenant_id = r.tenant_id and scopes <@ r.scopes
) known
left join ledger_data.merged_into(r, known.entity_id) m on true
left join ledger_data.entity_record(r, r.scopes, known.entity_id) e on true;

comment on view ledger.entities is 'Every entity that was named, or that a claim or an event mentions.';
comment on column ledger.entities.merged_into is 'The id that facts use for it. Null unless it is merged.';
comment on column ledger.entities.name is 'The latest name that you may see, or else the id.';
grant select on ledger.entities to ledger_analyst, ledger_service, ledger_worker;
