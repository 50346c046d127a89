-- The entities that these records may give another name or type, by coming or going. One that repeats the standing
-- record before it does not, so one more mention of a hub does not have all its claims revisited. That is asked here,
-- and not as it is written, when its writer cannot see what others are about to commit.
create or replace function ledger_data.renamed_by(p_tenant text, p_record_nos bigint[]) returns text[]
language plpgsql stable as $$
begin
    return array(
        select distinct n.entity_id from ledger_data.entities n
        where n.tenant_id = p_tenant and n.record_no = any(p_record_nos)
        and not ledger_data.is_bare(n.entity_id, n.name, n.type, n.description, n.identifiers, n.document_id, n.extractor_version) and (
            select (e.name, e.type) is not distinct from (n.name, n.type) and e.scopes <@ n.scopes
                and (n.extractor_version is not null or (e.identifiers ? 'of_speaker') is not true)
            from ledger_data.entities e cross join ledger_data.origin_stands(p_tenant, e.document_id, e.extractor_version)
            where e.tenant_id = p_tenant and e.entity_id = n.entity_id and (e.entry_no, e.record_no) < (n.entry_no, n.record_no)
                and not ledger_data.is_bare(e.entity_id, e.name, e.type, e.description, e.identifiers, e.document_id, e.extractor_version)
            order by e.entry_no desc, e.record_no desc limit 1
        ) is not true
    );
end
$$;
