-- The claims with the subject and predicate of one of these and, unless that one has rivals, with its value too.
create or replace function ledger_data.claims_beside(r ledger_data.reading, p_claim_nos bigint[], p_same_value boolean)
returns bigint[]
language plpgsql stable as $$
begin
    -- With no merges the same takes half the time.
    if r.merges_no is null then
        return array(
            select fellow.record_no
            from (
                select distinct c.subject_id, unnest(coalesce(p.spellings, array[c.predicate])) as spelling,
                    case when ledger_data.is_single(p.is_single, c.coined_cardinality) and not p_same_value then null
                        else c.value_key end as key
                from ledger_data.claims c left join ledger_data.predicate_rules(r, c.predicate) p on true
                where c.tenant_id = r.tenant_id and c.record_no = any(p_claim_nos)
            ) fact, ledger_data.claims_of_fact(r.tenant_id, fact.subject_id, fact.spelling, fact.key) fellow
            order by 1
        );
    end if;
    return array(
        with facts as materialized (
            select distinct coalesce(s.id, c.subject_id) as subject_id,
                unnest(coalesce(p.spellings, array[c.predicate])) as spelling,
                case when ledger_data.is_single(p.is_single, c.coined_cardinality) and not p_same_value then null
                    else coalesce(o.id, c.object_id) end as object_id,
                case when ledger_data.is_single(p.is_single, c.coined_cardinality) and not p_same_value then null
                    when o.id is null then c.value_key
                    else ledger_data.value_key(o.id, null) end as value_key
            from ledger_data.claims c
            left join ledger_data.predicate_rules(r, c.predicate) p on true
            left join ledger_data.merged_into(r, c.subject_id) s on true
            left join ledger_data.merged_into(r, c.object_id) o on true
            where c.tenant_id = r.tenant_id and c.record_no = any(p_claim_nos)
        ), other_keys as materialized (
            select jsonb_object_agg(value_key, keys) as by_key from (
                select o.value_key, jsonb_agg(ledger_data.value_key(m.id, null)) as keys
                from (select distinct object_id, value_key from facts where object_id is not null) o,
                    ledger_data.members(r, o.object_id) m
                where m.id <> o.object_id
                group by 1
            ) merged
        )
        select fellow.record_no
        from (
            -- With no keys, any value is wanted.
            select subject_id, spelling, jsonb_object_agg(value_key, true) filter (where value_key is not null) as keys,
                count(*) as own, coalesce(sum(jsonb_array_length((select by_key from other_keys) -> value_key::text)), 0) as others
            from facts group by 1, 2
        ) wanted,
            ledger_data.members(r, wanted.subject_id) subject,
            lateral (
                -- Seeking every key under every id of a large cluster would take their product. So an id that has
                -- fewer claims than there are keys is read whole.
                select wanted.keys is not null and (
                    wanted.others = 0 and (wanted.own = 1 or subject.id = wanted.subject_id) or exists (
                        select from ledger_data.claims_of_fact(r.tenant_id, subject.id, wanted.spelling, null)
                        offset wanted.own + wanted.others
                    )
                ) as seeks
                offset 0
            ) way,
            lateral (
                select c.record_no
                from jsonb_object_keys(wanted.keys) own_key,
                    lateral (
                        select own_key::uuid as key
                        union all
                        select jsonb_array_elements_text((select by_key from other_keys) -> own_key)::uuid
                    ) k,
                    ledger_data.claims_of_fact(r.tenant_id, subject.id, wanted.spelling, k.key) c
                where way.seeks
                union all
                select c.record_no from ledger_data.claims_of_fact(r.tenant_id, subject.id, wanted.spelling, null) c
                where not way.seeks and (wanted.keys is null or wanted.keys ? (
                    select case when o.id is null then t.value_key else ledger_data.value_key(o.id, null) end::text
                    from ledger_data.claims t left join ledger_data.merged_into(r, t.object_id) o on true
                    where t.tenant_id = r.tenant_id and t.record_no = c.record_no
                ))
                offset 0
            ) fellow
        order by 1
    );
end
$$;
