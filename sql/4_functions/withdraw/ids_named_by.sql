-- The entities that the claims, events and names among these records mention.
create or replace function ledger_data.ids_named_by(p_tenant text, p_record_nos bigint[]) returns text[]
language plpgsql stable as $$
begin
    return array(
        select id from (
            select unnest(array[subject_id, object_id]) from ledger_data.claims
            where tenant_id = p_tenant and record_no = any(p_record_nos)
            union
            select unnest(participants) from ledger_data.events where tenant_id = p_tenant and record_no = any(p_record_nos)
            union
            select entity_id from ledger_data.entities where tenant_id = p_tenant and record_no = any(p_record_nos)
        ) mentioned (id)
        where id is not null
    );
end
$$;
