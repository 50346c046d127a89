-- Does a standing claim or an event of this revision mention the entity?
create or replace function ledger_data.mentions(r ledger_data.reading, p_document_id text, p_revision_no bigint, p_entity_id text)
returns boolean
language plpgsql stable as $$
declare
    v_ids text[] := ledger_data.same_entities(r, array[p_entity_id]);
begin
    -- Or withdrawing a large table would look through all its claims for each of its entities.
    if exists (select from ledger_data.origin_withdrawal(r.tenant_id, p_document_id)) then
        return false;
    end if;
    return not exists (select from ledger_data.merged_into(r, p_entity_id)) and (exists (
        select from ledger_data.claims c, ledger_data.latest_decision(r.tenant_id, c.record_no, null) d
        where c.tenant_id = r.tenant_id and c.document_id = p_document_id and c.revision_no = p_revision_no
            and (c.subject_id = any(v_ids) or c.object_id = any(v_ids)) and c.scopes <@ r.scopes
            and d.state in ('accepted', 'outdated')
    ) or exists (
        select from ledger_data.events v
        where v.tenant_id = r.tenant_id and v.document_id = p_document_id and v.revision_no = p_revision_no
            and v.participants && v_ids and v.scopes <@ r.scopes
            and not exists (select from ledger_data.origin_withdrawal(r.tenant_id, v.document_id, v.extractor_version))
    ));
end
$$;
