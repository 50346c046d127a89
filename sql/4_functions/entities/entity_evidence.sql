-- What a holder of these scopes knows of one id: its name, a few descriptions and a few facts, each with its origins.
create or replace function ledger_data.entity_evidence(p_entity_id text, p_name text, p_scopes text[])
returns table (kind text, text text, document_ids text[], entity_id text)
language plpgsql stable security definer set search_path = pg_catalog, pg_temp as $$
#variable_conflict use_column
declare
    r ledger_data.reading := ledger_data.reading_for(ledger.tenant(), p_scopes);
    v_claim_nos bigint[] := ledger_data.fellow_claims(r, array(
        (select record_no from ledger_data.claims
            where tenant_id = r.tenant_id and subject_id = p_entity_id and scopes <@ p_scopes limit 10)
        union all
        (select record_no from ledger_data.claims
            where tenant_id = r.tenant_id and object_id = p_entity_id and scopes <@ p_scopes limit 10)
    ));
begin
    return query
    (select 'name', name, array[document_id], entity_id from ledger_data.entities e
        where tenant_id = r.tenant_id and entity_id = p_entity_id and name = p_name and scopes <@ p_scopes
            and not exists (select from ledger_data.origin_withdrawal(r.tenant_id, e.document_id, e.extractor_version))
        limit 1)
    union all
    (select 'description', description, array[document_id], entity_id
        from ledger_data.standing_descriptions(r, array[p_entity_id], 3) limit 3)
    union all
    (select 'fact',
        concat_ws(
            ' ', left(coalesce(s.name, f.subject_id), 100), f.predicate, coalesce(o.name, f.object_id, f.value #>> '{}'), f.unit
        ),
        array[s.document_id, o.document_id]
            || array(select document_id from ledger_data.claims where tenant_id = r.tenant_id and claim_id = any(f.claim_ids)),
        case when s.entity_id = any(ledger_data.same_entities(r, array[p_entity_id])) then o.entity_id else s.entity_id end
    from (select * from ledger_data.current_facts(r, v_claim_nos) order by score desc, fact_id limit 5) f
    left join ledger_data.entity_record(r, p_scopes, f.subject_id) s on true
    left join ledger_data.entity_record(r, p_scopes, f.object_id) o on true);
end
$$;
call ledger_data.expose('ledger_data.entity_evidence', '{ledger_worker}');
