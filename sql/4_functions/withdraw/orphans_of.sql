-- The entities that only these claims, events and names mention.
create or replace function ledger_data.orphans_of(p_tenant text, p_record_nos bigint[]) returns text[]
language plpgsql stable as $$
declare
    v_going int8multirange := ledger_data.number_set(p_record_nos);
    v_ids text[] := ledger_data.ids_named_by(p_tenant, p_record_nos);
begin
    return array(
        select id from unnest(v_ids) id
        where not exists (
            select from ledger_data.claims where tenant_id = p_tenant and subject_id = id and not v_going @> record_no
        ) and not exists (
            select from ledger_data.claims where tenant_id = p_tenant and object_id = id and not v_going @> record_no
        ) and not exists (
            select from ledger_data.entities where tenant_id = p_tenant and entity_id = id and not v_going @> record_no
        ) and not exists (
            select from ledger_data.events where tenant_id = p_tenant and participants @> array[id] and not v_going @> record_no
        )
    );
end
$$;
