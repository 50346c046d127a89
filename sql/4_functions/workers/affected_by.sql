-- The claims, events, entity records and documents whose treatment may change because of these other records.
create or replace function ledger_data.affected_by(p_tenant text, p_record_nos bigint[]) returns bigint[]
language plpgsql stable as $$
declare
    r ledger_data.reading := ledger_data.whole_reading(p_tenant);
    v_entity_ids text[];
    v_sources text[];
    v_merged_ids text[];
    v_spellings text[];
    v_all_change boolean;
    v_others bigint[];
    v_named_nos bigint[];
begin
    -- A withdrawal decides its claims itself. It leaves the events and the names that came with them.
    v_others := array(
        select unnest(ledger_data.targeted_by_products(p_tenant, kind, target))
        from ledger_data.withdrawals where tenant_id = p_tenant and record_no = any(p_record_nos)
    );
    v_merged_ids := ledger_data.ids_changed_by(r, p_record_nos);
    v_named_nos := p_record_nos || ledger_data.without_spare_names(p_tenant, v_others);
    v_entity_ids := v_merged_ids || ledger_data.same_entities(r, ledger_data.renamed_by(p_tenant, v_named_nos));
    v_others := v_others || array(
        select d.record_no from ledger_data.withdrawals w, ledger_data.targeted_documents(p_tenant, w.kind, w.target) d
        where w.tenant_id = p_tenant and w.record_no = any(p_record_nos)
    ) || array(
        select record_no from ledger_data.events
        where tenant_id = p_tenant and v_merged_ids <> '{}' and participants && v_merged_ids
    );
    v_sources := array(
        select source_id from ledger_data.weights where tenant_id = p_tenant and record_no = any(p_record_nos)
    );

    -- Of a new vocabulary, only the spellings whose rules differ from the one before matter, unless it opens or closes.
    with changes as (
        select v.record_no, old.record_no as old_no, v.is_open <> coalesce(old.is_open, true) as flips
        from ledger_data.vocabularies v
        left join lateral (
            select * from ledger_data.vocabularies
            where tenant_id = p_tenant and record_no < v.record_no order by record_no desc limit 1
        ) old on true
        where v.tenant_id = p_tenant and v.record_no = any(p_record_nos)
    )
    select (select bool_or(flips) from changes), array(
        select p.spelling from changes c
        join ledger_data.predicates p on p.tenant_id = p_tenant and p.vocabulary_no in (c.record_no, c.old_no)
        group by c.record_no, p.spelling, p.predicate, p.is_single, p.ttl_days, p.half_life_days, p.min_score,
            p.accept_at, p.needs_review, p.subject_types, p.object_types, p.spellings, p.label, p.value_type
        having count(*) = 1
    ) into v_all_change, v_spellings;

    return v_others || array(
        select record_no from (
            select record_no, entry_no from ledger_data.claims where tenant_id = p_tenant and subject_id = any(v_entity_ids)
            union all
            select record_no, entry_no from ledger_data.claims where tenant_id = p_tenant and object_id = any(v_entity_ids)
            union all
            select c.record_no, c.entry_no
            from ledger_data.documents d
            join ledger_data.claims c on c.tenant_id = d.tenant_id and c.document_id = d.document_id
            where d.tenant_id = p_tenant and d.source_id = any(v_sources)
            union all
            select record_no, entry_no from ledger_data.claims
            where tenant_id = p_tenant and (v_all_change or v_spellings <> '{}')
                and (v_all_change or predicate in (select unnest(v_spellings)))
        ) c
        group by 1
        order by 1
    );
end
$$;
