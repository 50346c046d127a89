-- Does a record or a claim that the reader may see, and that is not withdrawn, use this very id?
create or replace function ledger_data.is_mentioned(r ledger_data.reading, p_entity_id text) returns boolean
language plpgsql stable as $$
begin
    return exists (
        select from ledger_data.entities e
        where e.tenant_id = r.tenant_id and e.entity_id = p_entity_id and e.scopes <@ r.scopes
            and not exists (select from ledger_data.origin_withdrawal(r.tenant_id, e.document_id, e.extractor_version))
    ) or exists (
        select from (
            select tenant_id, record_no, scopes from ledger_data.claims where subject_id = p_entity_id
            union all
            select tenant_id, record_no, scopes from ledger_data.claims where object_id = p_entity_id
        ) c
        left join ledger_data.latest_decision(r.tenant_id, c.record_no, null) d on true
        where c.tenant_id = r.tenant_id and c.scopes <@ r.scopes and d.state is distinct from 'retracted'
    );
end
$$;
