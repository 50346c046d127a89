-- These records, less the withdrawn entity records whose loss changes nobody's name or type for the entity: it has only
-- ever had the one, and a record that stands still gives it to the same readers. Or withdrawing one mention of a hub would
-- have all its claims revisited.
create or replace function ledger_data.without_spare_names(p_tenant text, p_record_nos bigint[]) returns bigint[]
language plpgsql stable as $$
begin
    return array(
        select unnest(p_record_nos)
        except
        select unnest(gone.nos) from (
            select entity_id, name, type, scopes, array_agg(record_no) as nos from ledger_data.entities n
            where tenant_id = p_tenant and record_no = any(p_record_nos)
                and exists (select from ledger_data.origin_withdrawal(p_tenant, n.document_id, n.extractor_version))
            group by 1, 2, 3, 4
        ) gone
        where not exists (
            select from ledger_data.entities n
            where tenant_id = p_tenant and entity_id = gone.entity_id and (name, type) is distinct from (gone.name, gone.type)
            offset 0
        ) and exists (
            select from ledger_data.entities n cross join ledger_data.origin_stands(p_tenant, n.document_id, n.extractor_version)
            where tenant_id = p_tenant and entity_id = gone.entity_id and scopes <@ gone.scopes
            offset 0
        )
    );
end
$$;
