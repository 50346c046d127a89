-- The runs of these claims on one document, from all its publications.
create or replace function ledger_data.follow_publications(p_claims ledger_data.claims[]) returns jsonb[]
language plpgsql stable as $$
declare
    v_runs jsonb[] := array_fill(null::jsonb, array[cardinality(p_claims)]);
    -- A table's row does not reach back to when the table lacked it.
    v_was_lacking boolean[] := array_fill(false, array[cardinality(p_claims)]);
    v_to_read bigint[] := ledger_data.lists_to_read(p_claims);
    v_ever_listed jsonb := ledger_data.listed_claims(p_claims, v_to_read);
    v_all_are_listed boolean := (select bool_and(v_ever_listed ? claim_id) from unnest(p_claims));
    v_cited bigint[] := array(select distinct revision_no from unnest(p_claims));
    v_lacks_all boolean := false;
    -- What is appended again for each revision is sought once in each, and not once for each time that it was appended.
    v_twins integer[] := case when cardinality(v_cited) > 2 then ledger_data.worded_alike(p_claims, v_ever_listed) end;
    v_questions integer[];  -- for each claim that stands for its twins, its place in v_asked
    v_listed jsonb;
    v_asked ledger_data.claims[];
    v_places integer[];
    v_made boolean[];
    v_first jsonb;
    c ledger_data.claims;
    p record;
    i integer;
    n integer;
begin
    c := p_claims[1];
    for p in
        select record_no, revision_no, published_at, is_stated, claim_ids is not null as has_list,
            row_number() over (order by published_at, record_no) = 1 as is_oldest, row_number() over revision = 1 as is_first,
            -- The same file was loaded again, to be read otherwise.
            not is_stated or lead(published_at) over revision = published_at as is_reread
        from ledger_data.publications
        where tenant_id = c.tenant_id and document_id = c.document_id
        window revision as (partition by revision_no order by published_at, record_no)
        order by published_at, record_no
    loop
        v_listed := case when p.record_no = any(v_to_read) then ledger_data.listed_claims(p_claims, array[p.record_no]) else '{}' end;
        -- Of several in a row that lack them all, only the first changes anything.
        continue when v_lacks_all and p.has_list and v_listed = '{}' and p.revision_no <> all(v_cited);
        v_lacks_all := v_all_are_listed and p.has_list and v_listed = '{}' and p.revision_no <> all(v_cited);
        v_asked := '{}';
        v_places := '{}';
        v_questions := array_fill(null::integer, array[cardinality(p_claims)]);
        for i in 1..cardinality(p_claims) loop
            c := p_claims[i];
            if v_runs[i] is not null and p.has_list and v_ever_listed ? c.claim_id then
                v_runs[i] := ledger_data.next_runs(v_runs[i], c.valid_from, p.published_at, p.is_stated, v_listed ? c.claim_id);
            elsif v_runs[i] is null and (
                c.revision_no = p.revision_no and p.is_first
                    and (not p.has_list or v_listed ? c.claim_id or not v_ever_listed ? c.claim_id or p.is_reread)
                or v_listed ? c.claim_id
            ) then
                -- Citus cannot assign a query's result to an element of an array.
                select run into v_first from ledger_data.first_run(
                    c.tenant_id, c.record_no, p.published_at, p.is_stated, not v_was_lacking[i],
                    p.is_oldest and (v_ever_listed ? c.claim_id or ledger_data.is_table_row(c.claim_id, c.extractor_version))
                );
                v_runs[i] := jsonb_build_array(v_first);
            elsif v_runs[i] is null and v_ever_listed ? c.claim_id then
                v_was_lacking[i] := c.valid_from is null;
            elsif v_runs[i] is not null
                or ledger_data.is_table_row(c.claim_id, c.extractor_version) and c.valid_from is null and not v_was_lacking[i] then
                if v_questions[coalesce(v_twins[i], i)] is null then
                    v_asked := v_asked || c;
                    v_questions[coalesce(v_twins[i], i)] := cardinality(v_asked);
                end if;
                v_places := v_places || i;
            end if;
        end loop;
        continue when v_places = '{}';
        v_made := ledger_data.still_made(p.record_no, v_asked);
        foreach i in array v_places loop
            n := v_questions[coalesce(v_twins[i], i)];
            if v_runs[i] is null then
                v_was_lacking[i] := not v_made[n];
            else
                v_runs[i] := ledger_data.next_runs(v_runs[i], (p_claims[i]).valid_from, p.published_at, p.is_stated, v_made[n]);
            end if;
        end loop;
    end loop;
    return v_runs;
end
$$;
